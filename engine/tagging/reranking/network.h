/* One hidden layer of rectifiers. Each row is summed in a fixed order, so a score does not depend on its batch. */
#include "core/simd.h"

enum { GROUP = 4 * LANES }; /* hidden units held in registers at once */

/* first is [inputs + 1][hidden] and second is [outputs][hidden]; hidden is a multiple of GROUP. */
VECTORISED static void add_logits(const float *rows, int64_t count, int inputs, const float *first, int hidden,
                                  const float *second, int outputs, float *logits) {
    for (int64_t r = 0; r < count; r += 2) { /* two rows share each load of weights */
        const float *a = rows + r * inputs, *b = r + 1 < count ? a + inputs : a;
        for (int h = 0; h < hidden; h += GROUP) {
            floats sums[2][4];
            for (int k = 0; k < 4; k++) sums[0][k] = sums[1][k] = AT(first + inputs * hidden + h + k * LANES);
            for (int i = 0; i < inputs; i++)
                for (int k = 0; k < 4; k++) {
                    floats weights = AT(first + i * hidden + h + k * LANES);
                    sums[0][k] += a[i] * weights;
                    sums[1][k] += b[i] * weights;
                }
            for (int n = 0; n < 2 && r + n < count; n++)
                for (int o = 0; o < outputs; o++) {
                    floats total = {0};
                    for (int k = 0; k < 4; k++)
                        total += SELECT(sums[n][k] > 0, sums[n][k], SPLAT(0)) * AT(second + o * hidden + h + k * LANES);
                    logits[(r + n) * outputs + o] += lane_sum(total);
                }
        }
    }
}

static void logistic(float *values, int64_t count) {
    for (int64_t i = 0; i < count; i++) {
        float x = values[i], small = exp_nonpositive(x < 0 ? x : x >= 0 ? -x : -80);
        values[i] = (x >= 0 ? 1 : small) / (1 + small);
    }
}
