/* Matrix products in which a row's result never depends on the rows beside it, on threads or on the CPU. */
#ifndef GENEPIPE_PRODUCTS_H
#define GENEPIPE_PRODUCTS_H
#include "core/simd.h"

#define BLOCK 60 /* rows that pass over the matrix together */
#define PANEL 16

INLINE void add_tile(float *out, long width, const float *a, long depth, const float *panel, const int rows) {
    floats low[4], high[4];
    for (int r = 0; r < rows; r++) {
        low[r] = AT(out + r * width);
        high[r] = AT(out + r * width + LANES);
    }
    for (long k = 0; k < depth; k++) {
        floats first = AT(panel + k * PANEL), second = AT(panel + k * PANEL + LANES);
        for (int r = 0; r < rows; r++) {
            low[r] += a[r * depth + k] * first;
            high[r] += a[r * depth + k] * second;
        }
    }
    for (int r = 0; r < rows; r++) {
        AT(out + r * width) = low[r];
        AT(out + r * width + LANES) = high[r];
    }
}

/* out[rows, width] += a[rows, depth] · B, with B stored as panels[width / PANEL, depth, PANEL]. */
VECTORISED static void add_product(float *out, const float *a, const float *panels, long rows, long depth, long width) {
    for (long block = 0; block < rows; block += BLOCK) {
        long end = block + BLOCK < rows ? block + BLOCK : rows;
        for (long column = 0; column < width; column += PANEL) {
            const float *panel = panels + column * depth;
            long r = block;
            for (; r + 4 <= end; r += 4) add_tile(out + r * width + column, width, a + r * depth, depth, panel, 4);
            for (; r < end; r++) add_tile(out + r * width + column, width, a + r * depth, depth, panel, 1);
        }
    }
}

INLINE void add_filled(float *out, const float *a, uint64_t filled, const float *panels, long depth, const int panel_count) {
    floats sums[8];
    for (int j = 0; j < 2 * panel_count; j++) sums[j] = AT(out + j * LANES);
    for (; filled; filled &= filled - 1)
        for (int j = 0, k = __builtin_ctzll(filled); j < 2 * panel_count; j++)
            sums[j] += a[k] * AT(panels + (j / 2 * depth + k) * PANEL + j % 2 * LANES);
    for (int j = 0; j < 2 * panel_count; j++) AT(out + j * LANES) = sums[j];
}

/* `add_product`, to the same bits, for rows of `a` that are mostly zeros. */
VECTORISED static void add_sparse_product(float *out, const float *a, const float *panels, long rows, long depth,
                                          long width) {
    for (long r = 0; r < rows; r++, a += depth, out += width)
        for (long first = 0; first < depth; first += 64) {
            uint64_t bits = 0;
            int k = 0, size = depth - first < 64 ? depth - first : 64;
            for (; k + LANES <= size; k += LANES) {
                ints filled = AT(a + first + k) != 0;
                bits |= (uint64_t)lane_bits(&filled) << k;
            }
            for (; k < size; k++) bits |= (uint64_t)(a[first + k] != 0) << k;
            long column = 0;
            for (; column + 4 * PANEL <= width; column += 4 * PANEL)
                add_filled(out + column, a + first, bits, panels + column * depth + first * PANEL, depth, 4);
            for (; column < width; column += PANEL)
                add_filled(out + column, a + first, bits, panels + column * depth + first * PANEL, depth, 1);
        }
}

/* logits[rows, outputs] += max(hidden[rows, width], 0) · secondᵀ, for a width that is a multiple of GROUP. */
enum { GROUP = 4 * LANES };
VECTORISED static void add_rectified(float *logits, const float *hidden, const float *second, long rows, long width,
                                     long outputs) {
    for (long r = 0; r < rows; r++)
        for (long h = 0; h < width; h += GROUP)
            for (long o = 0; o < outputs; o++) {
                floats total = {0};
                for (long k = h; k < h + GROUP; k += LANES) {
                    floats unit = AT(hidden + r * width + k);
                    total += SELECT(unit > 0, unit, SPLAT(0)) * AT(second + o * width + k);
                }
                logits[r * outputs + o] += lane_sum(total);
            }
}

#endif
