/* LSTM cells, and the update of Adam. */
#include "core/simd.h"

/* tanh to within 1e-4, by Lambert's continued fraction. Clipping the bits leaves no branch to stop vectorisation. */
INLINE float squash(float x) {
    const int32_t limit = 0x409f0000; /* 4.96875, where the fraction reaches 1 */
    int32_t bits;
    memcpy(&bits, &x, sizeof bits);
    int32_t size = bits & INT32_MAX;
    bits = (bits & INT32_MIN) | (size < limit ? size : limit);
    memcpy(&x, &bits, sizeof x);
    float s = x * x;
    return x * (135135.0f + s * (17325.0f + s * (378.0f + s))) /
           (135135.0f + s * (62370.0f + s * (3150.0f + s * 28.0f)));
}

INLINE float sigmoid(float x) { return 0.5f + 0.5f * squash(0.5f * x); }

/* gates[4, size] (input, forget, output, candidate) become their activations; c = f·c' + i·g and h = o·tanh(c). */
WIDEST static void cell_forward(float *restrict gates, const float *restrict before, float *restrict cell,
                                    float *restrict hidden, long size) {
    for (long u = 0; u < 3 * size; u++) gates[u] = sigmoid(gates[u]);
    for (long u = 3 * size; u < 4 * size; u++) gates[u] = squash(gates[u]);
    for (long u = 0; u < size; u++) {
        cell[u] = gates[size + u] * before[u] + gates[u] * gates[3 * size + u];
        hidden[u] = gates[2 * size + u] * squash(cell[u]);
    }
}

/* The gates become the gradient before their activation, and d_cell moves one step back. */
VECTORISED static void cell_backward(float *restrict input, float *restrict forget, float *restrict output,
                                     float *restrict candidate, const float *restrict before,
                                     const float *restrict cell, const float *restrict d_hidden,
                                     float *restrict d_cell, long size) {
    for (long u = 0; u < size; u++) {
        float i = input[u], f = forget[u], o = output[u], g = candidate[u], t = squash(cell[u]);
        float d = d_cell[u] + d_hidden[u] * o * (1.0f - t * t);
        input[u] = d * g * i * (1.0f - i);
        forget[u] = d * before[u] * f * (1.0f - f);
        output[u] = d_hidden[u] * t * o * (1.0f - o);
        candidate[u] = d * i * (1.0f - g * g);
        d_cell[u] = d * f;
    }
}

VECTORISED static void adam_update(float *restrict weights, const float *restrict gradient, float *restrict mean,
                                   float *restrict square, long size, float scale, float rate, float keep) {
    for (long u = 0; u < size; u++) {
        float g = gradient[u] * scale;
        mean[u] = 0.9f * mean[u] + 0.1f * g;
        mean[u] = __builtin_fabsf(mean[u]) < 1e-20f ? 0.0f : mean[u]; /* subnormal numbers are slow */
        square[u] = 0.98f * square[u] + 0.02f * g * g + 1e-24f;
        weights[u] = weights[u] * keep - rate * mean[u] / (__builtin_sqrtf(square[u]) + 1e-9f);
    }
}
