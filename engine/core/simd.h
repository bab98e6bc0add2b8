/* Portable vector code: wider instructions are chosen when the library loads, never at build time. */
#ifndef GENEPIPE_SIMD_H
#define GENEPIPE_SIMD_H

#include <stdint.h>
#include <string.h>

#if defined(__x86_64__) && defined(__GLIBC__) && defined(__has_attribute)
#if __has_attribute(target_clones)
#define VECTORISED __attribute__((unused, target_clones("avx2", "default")))
#define WIDEST __attribute__((unused, target_clones("avx512f", "avx2", "default")))
#endif
#endif
#ifndef VECTORISED
#define VECTORISED __attribute__((unused))
#define WIDEST VECTORISED
#endif

#define INLINE static inline __attribute__((always_inline))

/* exp(x) for x <= 0 to a relative error of 3e-7, in a form that compilers vectorise. Below -80 it gives 0. */
INLINE float exp_nonpositive(float x) {
    float clipped = x < -80.0f ? -80.0f : x;
    int32_t power = (int32_t)(clipped * 1.44269504f - 0.5f);
    float r = (clipped - (float)power * 0.693359375f) + (float)power * 2.12194440e-4f;
    float series =
        1.0f + r * (1.0f + r * (0.5f + r * (1.0f / 6 + r * (1.0f / 24 + r * (1.0f / 120 + r * (1.0f / 720))))));
    int32_t bits = (power + 127) << 23;
    float scale;
    memcpy(&scale, &bits, sizeof scale);
    return x < -80.0f ? 0.0f : series * scale;
}

/* Eight lanes: one register with AVX2, two with SSE2 or NEON. Loads and stores need no alignment. */
#pragma GCC diagnostic ignored "-Wpsabi"
enum { LANES = 8 };
typedef float floats __attribute__((vector_size(32), aligned(4), may_alias));
typedef int32_t ints __attribute__((vector_size(32), aligned(4), may_alias));

#define AT(pointer) (*(floats *)(pointer))

/* Macros, because passing vectors by value would tie the calling convention to the instruction set. */
#define SPLAT(x) ((floats){0} + (float)(x))
#define SELECT(mask, a, b) ((floats)(((mask) & (ints)(a)) | (~(mask) & (ints)(b))))

/* In place, exp(x) for −80 < x < 80, to a relative error of 3e-7. */
INLINE void exp_lanes(float *lanes) {
    floats x = AT(lanes), shifted = x * 1.44269504f + 12582912.0f, power = shifted - 12582912.0f; /* rounds */
    floats r = (x - power * 0.693359375f) + power * 2.12194440e-4f, r2 = r * r;
    floats series = (1 + r) + r2 * ((0.5f + r * (1.0f / 6)) + r2 * ((1.0f / 24 + r * (1.0f / 120)) + r2 * (1.0f / 720)));
    AT(lanes) = series * (floats)((((ints)shifted + 127) & 255) << 23);
}

/* Bit i is set if lane i of a comparison's result is true. */
INLINE uint32_t lane_bits(const ints *mask) {
#ifdef __SSE__
    typedef float half __attribute__((vector_size(16), aligned(4), may_alias));
    return __builtin_ia32_movmskps(((const half *)mask)[0]) | __builtin_ia32_movmskps(((const half *)mask)[1]) << 4;
#else
    ints bits = *mask & (ints){1, 2, 4, 8, 16, 32, 64, 128};
    return ((bits[0] | bits[4]) | (bits[1] | bits[5])) | ((bits[2] | bits[6]) | (bits[3] | bits[7]));
#endif
}

INLINE float lane_sum(floats v) { return ((v[0] + v[4]) + (v[1] + v[5])) + ((v[2] + v[6]) + (v[3] + v[7])); }

#endif
