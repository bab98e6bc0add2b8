/* The sparse and dense products that training spends its time in. */
#include "core/simd.h"

/* Σ values[k] · dense[columns[k]] over `blocks` groups of lanes, which stay in registers. */
INLINE void sum_rows(const int32_t *columns, const float *values, int64_t k, int64_t end, int64_t last,
                     const float *dense, int width, int blocks, float *out) {
    floats even[4] = {{0}}, odd[4] = {{0}};
    for (; k + 1 < end; k += 2) {
        const int32_t *ahead = columns + (k + 33 < last ? k + 32 : k);
        __builtin_prefetch(dense + (int64_t)ahead[0] * width);
        __builtin_prefetch(dense + (int64_t)ahead[1] * width);
        for (int b = 0; b < blocks; b++) {
            even[b] += values[k] * AT(dense + (int64_t)columns[k] * width + b * LANES);
            odd[b] += values[k + 1] * AT(dense + (int64_t)columns[k + 1] * width + b * LANES);
        }
    }
    for (int b = 0; b < blocks; b++) {
        if (k < end) even[b] += values[k] * AT(dense + (int64_t)columns[k] * width + b * LANES);
        AT(out + b * LANES) = even[b] + odd[b];
    }
}

/* Rows first..after of a CSR matrix times `dense`, whose rows are `width` floats: a multiple of LANES. */
VECTORISED static void sparse_times_dense(const int32_t *starts, const int32_t *columns, const float *values,
                                          int64_t first, int64_t after, const float *dense, int width, float *out) {
#define SUM(stride, blocks)                                                                                            \
    sum_rows(columns, values, starts[row], starts[row + 1], starts[after], dense + j, stride, blocks, out + row * width + j)
    for (int64_t row = first; row < after; row++)
        for (int j = 0; j < width; j += 4 * LANES) {
            if (width == LANES) SUM(LANES, 1);
            else if (width - j == LANES) SUM(width, 1);
            else if (width - j == 2 * LANES) SUM(width, 2);
            else if (width - j == 3 * LANES) SUM(width, 3);
            else SUM(width, 4);
        }
#undef SUM
}

/* out += the transpose of a CSR matrix times `dense`. Both have rows of `width` floats. */
VECTORISED static void add_transposed(const int32_t *starts, const int32_t *columns, const float *values, int64_t rows,
                                      const float *dense, int width, float *out) {
    for (int64_t row = 0; row < rows; row++)
        for (int64_t k = starts[row]; k < starts[row + 1]; k++)
            for (int j = 0; j < width; j += LANES)
                AT(out + (int64_t)columns[k] * width + j) += values[k] * AT(dense + row * width + j);
}

/* Copies rows between widths. With `extra`, a row is the sum of two. Lanes that the source lacks become 0. */
INLINE void copy_rows(const float *source, const float *extra, int from, float *target, int to, int64_t rows) {
    for (int64_t row = 0; row < rows; row++)
        for (int j = 0; j < to; j++)
            target[row * to + j] = j >= from ? 0 : source[row * from + j] + (extra ? extra[row * from + j] : 0);
}

VECTORISED static void pad_rows(const float *source, int from, float *target, int to, int64_t rows) {
    const ints lanes = {0, 1, 2, 3, 4, 5, 6, 7};
    int64_t row = 0;
    for (; row + LANES < rows; row++) /* a load reaches into the next rows */
        for (int j = 0; j < to; j += LANES)
            AT(target + row * to + j) = SELECT(lanes < from - j, AT(source + row * from + j), SPLAT(0));
    copy_rows(source + row * from, NULL, from, target + row * to, to, rows - row);
}

VECTORISED static void add_unpadded(const float *a, const float *b, int from, float *target, int to, int64_t rows) {
    int64_t row = 0;
    for (; row + LANES < rows; row++) /* a store reaches into the next rows, which are written later */
        for (int j = 0; j < from; j += LANES) AT(target + row * to + j) = AT(a + row * from + j) + AT(b + row * from + j);
    copy_rows(a + row * from, b + row * from, from, target + row * to, to, rows - row);
}

/* Blocks are summed in floats and their sums in a double, in a fixed order. */
VECTORISED static double dense_dot(const float *a, const float *b, int64_t n) {
    double total = 0;
    int64_t i = 0;
    for (; i + 256 <= n; i += 256) {
        floats even = {0}, odd = {0};
        for (int j = 0; j < 256; j += 2 * LANES) {
            even += AT(a + i + j) * AT(b + i + j);
            odd += AT(a + i + j + LANES) * AT(b + i + j + LANES);
        }
        total += lane_sum(even + odd);
    }
    for (; i < n; i++) total += (double)a[i] * b[i];
    return total;
}

VECTORISED static void dense_add(float *target, float factor, const float *source, int64_t n) {
    for (int64_t i = 0; i < n; i++) target[i] += factor * source[i];
}
