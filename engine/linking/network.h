/* The score of one option: w0.x + sum over h > 0 of v[h] * max(0, wh.x). Most features are zero. */
#ifndef GENEPIPE_NETWORK_H
#define GENEPIPE_NETWORK_H

#include "simd.h"

enum { NETWORK_WIDTH = 64, NETWORK_HIDDEN = 16 };
typedef float Quad __attribute__((vector_size(16), aligned(4)));

static inline float network_score(const float *features, const float *weights) {
    uint8_t used[NETWORK_WIDTH + 1];
    int count = 0;
    for (int f = 0; f < NETWORK_WIDTH; f++) {
        used[count] = (uint8_t)f;
        count += features[f] != 0.0f;
    }
    Quad sums[NETWORK_HIDDEN / 4] = {{0}};
    for (int i = 0; i < count; i++) {
        const Quad *row = (const Quad *)(weights + used[i] * NETWORK_HIDDEN);
        for (int q = 0; q < NETWORK_HIDDEN / 4; q++) sums[q] += row[q] * features[used[i]];
    }
    float hidden[NETWORK_HIDDEN], score;
    memcpy(hidden, sums, sizeof hidden);
    score = hidden[0];
    for (int h = 1; h < NETWORK_HIDDEN; h++)
        score += weights[NETWORK_WIDTH * NETWORK_HIDDEN + h] * (hidden[h] > 0.0f ? hidden[h] : 0.0f);
    return score;
}

static inline int count_bits(uint64_t bits) { return __builtin_popcountll(bits); }

#endif
