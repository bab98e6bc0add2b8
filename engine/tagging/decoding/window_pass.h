/* The scores of the sentence first:after. window.h includes this once for each width of register. */
TARGET static void PASS(const Window *window, int64_t first, int64_t after, float *scores) {
    typedef int16_t halves __attribute__((vector_size(BYTES), aligned(2), may_alias));
    typedef uint16_t unsigned_halves __attribute__((vector_size(BYTES), unused));
    typedef int32_t wholes __attribute__((vector_size(BYTES), aligned(4), may_alias));
    typedef float reals __attribute__((vector_size(BYTES), aligned(4), may_alias));
    enum { PARTS = 2 * UNITS / BYTES };
    const halves *offsets = (const halves *)window->offsets, *layer = (const halves *)window->layer;
    halves sums[TAPS][PARTS]; /* of the tokens from t + 2 down to t − 2 */
    int32_t hidden[UNITS / 2];
    for (int k = 0; k < TAPS; k++)
        for (int p = 0; p < PARTS; p++) sums[k][p] = offsets[p];
    for (int64_t t = first; t < after + 2; t++) {
        if (t + COMING < window->tokens) /* the first column is the words', whose rare rows are far away */
            for (int k = 0; k < TAPS; k++)
                __builtin_prefetch(window->rows[0] + ((int64_t)window->codes[0][t + COMING] * TAPS + k) * UNITS);
        for (int c = 0; c < window->columns && t < after; c++) {
            const halves *row = (const halves *)(window->rows[c] + (int64_t)window->codes[c][t] * TAPS * UNITS);
            for (int k = 0; k < TAPS; k++)
                for (int p = 0; p < PARTS; p++) sums[k][p] = SATURATED(sums[k][p], row[k * PARTS + p]);
        }
        for (int p = 0; p < PARTS; p++) {
            ((halves *)hidden)[p] = sums[TAPS - 1][p] & ~(sums[TAPS - 1][p] >> 15);
            for (int k = TAPS - 1; k > 0; k--) sums[k][p] = sums[k - 1][p];
            sums[0][p] = offsets[p];
        }
        if (t < first + 2) continue;
        wholes totals[2 * PARTS] = {0};
        __asm__("" : "+m"(hidden)); /* broadcasting from memory is cheaper than picking lanes from a register */
#pragma GCC unroll 16
        for (int pair = 0; pair < UNITS / 2; pair++) {
            wholes both = (wholes){0} + hidden[pair];
            for (int q = 0; q < 2 * PARTS; q++) totals[q] += PAIR_PRODUCTS(both, layer[pair * 2 * PARTS + q]);
        }
        for (int q = 0; q < 2 * PARTS; q++)
            ((reals *)(scores + (t - 2 - first) * UNITS))[q] =
                __builtin_convertvector(totals[q], reals) * window->scale + ((const reals *)window->biases)[q];
    }
}
#undef PASS
#undef BYTES
#undef TARGET
#undef SATURATED
#undef PAIR_PRODUCTS
