/* The sparse and dense products that training spends its time in. */
#include "simd.h"

/* out[row] (+)= Σ values[k] · dense[columns[k]], for rows of `width` floats. */
VECTORISED static void sparse_times_dense(const int32_t *starts, const int32_t *columns, const float *values,
                                          int64_t first, int64_t after, const float *dense, int64_t dense_rows,
                                          int width, float *out, int add) {
    /* A load takes LANES floats and the surplus is ignored. Only the last rows lack the slack for that. */
    int64_t slack_rows = dense_rows - LANES, last = starts[after] - 1;
    for (int64_t row = first; row < after; row++)
        for (int j = 0; j < width; j += LANES) {
            int used = width - j < LANES ? width - j : LANES;
            floats sum = {0};
            for (int64_t k = starts[row]; k < starts[row + 1]; k++) {
                __builtin_prefetch(dense + (int64_t)columns[k + 24 < last ? k + 24 : last] * width + j);
                const float *source = dense + (int64_t)columns[k] * width + j;
                if (__builtin_expect(columns[k] < slack_rows, 1)) {
                    sum += values[k] * AT(source);
                } else {
                    float copy[LANES] = {0};
                    memcpy(copy, source, used * sizeof(float));
                    sum += values[k] * AT(copy);
                }
            }
            float lanes[LANES], *target = out + row * width + j;
            AT(lanes) = sum;
            if (add) for (int i = 0; i < used; i++) target[i] += lanes[i];
            else for (int i = 0; i < LANES; i++) { if (i == used) break; target[i] = lanes[i]; }
        }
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
