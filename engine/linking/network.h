/* The score of one option: w0.x + sum over h > 0 of v[h] * max(0, wh.x). Most features are zero. */
#ifndef GENEPIPE_NETWORK_H
#define GENEPIPE_NETWORK_H

#include "core/simd.h"

enum { NETWORK_WIDTH = 72, NETWORK_HIDDEN = 16 };
typedef float Quad __attribute__((vector_size(16), aligned(4)));
typedef uint32_t Flags __attribute__((vector_size(16)));

static inline float network_score(const float *features, const float *weights) {
    Quad sums[NETWORK_HIDDEN / 4] = {{0}};
    for (int half = 0; half < NETWORK_WIDTH; half += NETWORK_WIDTH / 2) {
        Flags low = {0}, high = {0}, bit = {1, 2, 4, 8}; /* which of these 36 features are set */
        for (int f = 0; f < 32; f += 4, bit <<= 4) low |= (Flags)(*(const Quad *)(features + half + f) != 0) & bit;
        high = (Flags)(*(const Quad *)(features + half + 32) != 0) & (Flags){1, 2, 4, 8};
        uint64_t used = (uint64_t)(high[0] | high[1] | high[2] | high[3]) << 32 | low[0] | low[1] | low[2] | low[3];
        for (; used; used &= used - 1) {
            int f = half + __builtin_ctzll(used);
            const Quad *row = (const Quad *)(weights + f * NETWORK_HIDDEN);
            for (int q = 0; q < NETWORK_HIDDEN / 4; q++) sums[q] += row[q] * features[f];
        }
    }
    float hidden[NETWORK_HIDDEN], score;
    memcpy(hidden, sums, sizeof hidden);
    score = hidden[0];
    for (int h = 1; h < NETWORK_HIDDEN; h++)
        score += weights[NETWORK_WIDTH * NETWORK_HIDDEN + h] * (hidden[h] > 0.0f ? hidden[h] : 0.0f);
    return score;
}

static inline void prefetch(const void *address) { __builtin_prefetch(address); }

static inline int count_bits(uint64_t bits) { /* the builtin is a library call on baseline x86-64 */
    bits -= bits >> 1 & 0x5555555555555555;
    bits = (bits & 0x3333333333333333) + (bits >> 2 & 0x3333333333333333);
    return (int)(((bits + (bits >> 4)) & 0x0F0F0F0F0F0F0F0F) * 0x0101010101010101 >> 56);
}

#endif
