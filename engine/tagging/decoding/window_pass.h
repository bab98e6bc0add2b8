/* The scores of the sentence first:after. window.h includes this once for each width of register. */
TARGET static void PASS(const Window *window, int64_t first, int64_t after, int16_t *hidden, float *scores) {
    typedef int16_t halves __attribute__((vector_size(BYTES), aligned(2), may_alias));
    typedef uint16_t unsigned_halves __attribute__((vector_size(BYTES), unused));
    typedef int32_t wholes __attribute__((vector_size(BYTES), aligned(4), may_alias));
    typedef int32_t pair_of_units __attribute__((may_alias));
    typedef float reals __attribute__((vector_size(BYTES), aligned(4), may_alias));
    enum { PARTS = 2 * UNITS / BYTES, TOGETHER = MOST_TOGETHER / PARTS }; /* tokens that share each load of weights */
    const Window own = *window; /* which no store can change */
    const halves *offsets = (const halves *)own.offsets, *layer = (const halves *)own.layer;
    halves sums[TAPS][PARTS]; /* of the tokens from t + 2 down to t − 2 */
    for (int k = 0; k < TAPS; k++)
        for (int p = 0; p < PARTS; p++) sums[k][p] = offsets[p];
    for (int64_t t = first; t < after + 2; t++) {
        for (int c = 0; c < own.columns && t < after; c++) {
            const halves *row = (const halves *)(own.rows[c] + (int64_t)own.codes[c][t] * TAPS * UNITS);
            for (int k = 0; k < TAPS; k++)
                for (int p = 0; p < PARTS; p++) sums[k][p] = SATURATED(sums[k][p], row[k * PARTS + p]);
        }
        halves *units = (halves *)hidden + (t < first + 2 ? 0 : t - 2 - first) * PARTS;
        for (int p = 0; p < PARTS; p++) {
            units[p] = sums[TAPS - 1][p] & ~(sums[TAPS - 1][p] >> 15);
            for (int k = TAPS - 1; k > 0; k--) sums[k][p] = sums[k - 1][p];
            sums[0][p] = offsets[p];
        }
    }
    for (int64_t t = 0; t < after - first; t += TOGETHER) {
        /* The first column is the words', whose rare rows are far away. Those of coming sentences are fetched now. */
        for (int64_t coming = first + t + COMING; coming < first + t + COMING + TOGETHER && coming < own.tokens; coming++)
            for (int k = 0; k < TAPS; k++) __builtin_prefetch(own.rows[0] + ((int64_t)own.codes[0][coming] * TAPS + k) * UNITS);
        wholes totals[TOGETHER][2 * PARTS] = {0};
#pragma GCC unroll 16
        for (int pair = 0; pair < UNITS / 2; pair++)
#pragma GCC unroll 4
            for (int r = 0; r < TOGETHER; r++) {
                wholes both = (wholes){0} + ((const pair_of_units *)hidden)[(t + r) * (UNITS / 2) + pair];
                for (int q = 0; q < 2 * PARTS; q++) totals[r][q] = ADD_PAIRS(totals[r][q], both, layer[pair * 2 * PARTS + q]);
            }
        for (int r = 0; r < TOGETHER; r++)
            for (int q = 0; q < 2 * PARTS; q++)
                ((reals *)(scores + (t + r) * UNITS))[q] =
                    __builtin_convertvector(totals[r][q], reals) * own.scale + ((const reals *)own.biases)[q];
    }
}
#undef PASS
#undef BYTES
#undef TARGET
#undef SATURATED
#undef ADD_PAIRS
