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

/* Dot products of a few rows with four columns. Compilers know this loop as a multiply-add of 16-bit pairs. */
INLINE void add_whole_tile(float *out, long width, const int16_t *a, const float *a_scales, const int16_t *b,
                           const float *b_scales, long depth, const int rows) {
    int32_t sums[3][4] = {{0}};
    for (long k = 0; k < (depth & -PANEL); k++)
        for (int r = 0; r < rows; r++)
            for (int c = 0; c < 4; c++) sums[r][c] += a[r * depth + k] * b[c * depth + k];
    for (int r = 0; r < rows; r++)
        for (int c = 0; c < 4; c++) out[r * width + c] += (float)sums[r][c] * a_scales[r] * b_scales[c];
}

/* Scale a row to whole numbers within ±limit, and return what one of them is worth. */
INLINE float round_row(int16_t *whole, const float *row, long size, float limit) {
    int32_t top = 0x0d800000; /* 2⁻¹⁰⁰; the bits of positive floats sort as they do */
    for (long k = 0; k < size; k++) {
        int32_t bits;
        memcpy(&bits, row + k, sizeof bits);
        top = (bits & INT32_MAX) > top ? bits & INT32_MAX : top;
    }
    float largest;
    memcpy(&largest, &top, sizeof largest);
    float scale = limit / largest;
    for (long k = 0; k < size; k++) whole[k] = (int16_t)(int32_t)(row[k] * scale + __builtin_copysignf(0.5f, row[k]));
    return largest / limit;
}

/* The same product in 16-bit integers, with B stored as columns[width, padded] and a scale for each.
   `work` is [BLOCK, padded], and zero past `depth`. */
VECTORISED static void add_whole_product(float *out, const float *a, const int16_t *columns, const float *scales,
                                         long rows, long depth, long padded, long width, float limit, int16_t *work) {
    float own[BLOCK];
    for (long block = 0; block < rows; block += BLOCK, out += BLOCK * width) {
        long count = rows - block < BLOCK ? rows - block : BLOCK;
        for (long r = 0; r < count; r++) own[r] = round_row(work + r * padded, a + (block + r) * depth, depth, limit);
        for (long c = 0; c < width; c += 4) {
            const int16_t *b = columns + c * padded;
            long r = 0;
            for (; r + 3 <= count; r += 3)
                add_whole_tile(out + r * width + c, width, work + r * padded, own + r, b, scales + c, padded, 3);
            for (; r < count; r++)
                add_whole_tile(out + r * width + c, width, work + r * padded, own + r, b, scales + c, padded, 1);
        }
    }
}

#endif
