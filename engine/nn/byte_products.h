/* Matrix products in 8-bit integers. Every instruction set gives the same sums, since none of them can overflow.

   An input is a byte from 0 to 2·MIDDLE, and a weight a signed byte. A panel of weights is [depth / 4, COLUMNS, 4].
   AVX2 adds in 16 bits for a run of RUN inputs, in one lane for the first two of every four and one for the others.
   The caller scales each column so that the weights of one sign in such a lane sum to at most LANE_LIMIT. */
#ifndef GENEPIPE_BYTE_PRODUCTS_H
#define GENEPIPE_BYTE_PRODUCTS_H
#include "core/simd.h"

enum { MIDDLE = 63, RUN = 32, LANE_LIMIT = INT16_MAX / (2 * MIDDLE), COLUMNS = 16, TILE = 5 };

/* sums[TILE, COLUMNS] = inputs[TILE, depth] · panel */
typedef void Tile(int32_t *sums, const uint8_t *inputs, const int8_t *panel, long depth);

typedef int16_t shorts __attribute__((vector_size(16), aligned(1), may_alias));
typedef uint32_t pairs __attribute__((vector_size(16)));

/* A 16-bit lane holds two weights, the first in its low byte. */
static void plain_tile(int32_t *sums, const uint8_t *inputs, const int8_t *panel, long depth) {
    memset(sums, 0, TILE * COLUMNS * sizeof *sums);
    for (int r = 0; r < TILE; r++)
        for (long run = 0; run < depth; run += RUN) {
            shorts lanes[4] = {{0}};
            for (long k = run; k < run + RUN; k += 4) {
                uint32_t four;
                memcpy(&four, inputs + r * depth + k, 4);
                shorts both = (shorts)((pairs){0} + four);
                for (int v = 0; v < 4; v++) {
                    shorts weights = ((const shorts *)(panel + k * COLUMNS))[v];
                    lanes[v] += (both & 255) * (weights << 8 >> 8) + (both >> 8) * (weights >> 8);
                }
            }
            for (int c = 0; c < COLUMNS; c++)
                sums[r * COLUMNS + c] += lanes[c / 4][c % 4 * 2] + lanes[c / 4][c % 4 * 2 + 1];
        }
}

#if defined(__x86_64__)
#include <immintrin.h>

__attribute__((target("avx2"))) static void avx2_tile(int32_t *sums, const uint8_t *inputs, const int8_t *panel,
                                                      long depth) {
    __m256i_u *totals = (__m256i_u *)sums;
    for (int t = 0; t < 2 * TILE; t++) totals[t] = _mm256_setzero_si256();
    for (long run = 0; run < depth; run += RUN) {
        __m256i lanes[2 * TILE] = {{0}};
        _Pragma("GCC unroll 8") for (long k = run; k < run + RUN; k += 4) {
            const __m256i_u *weights = (const __m256i_u *)(panel + k * COLUMNS);
            for (int t = 0; t < 2 * TILE; t++) {
                int32_t four;
                memcpy(&four, inputs + t / 2 * depth + k, 4);
                lanes[t] = _mm256_add_epi16(lanes[t], _mm256_maddubs_epi16(_mm256_set1_epi32(four), weights[t % 2]));
                __asm__("" : "+x"(lanes[t])); /* or the compiler reorders the additions, and runs out of registers */
            }
        }
        for (int t = 0; t < 2 * TILE; t++)
            totals[t] = _mm256_add_epi32(totals[t], _mm256_madd_epi16(lanes[t], _mm256_set1_epi16(1)));
    }
}

/* Two sums for each row, so that no product waits for the one before. */
__attribute__((target("avx512vnni"))) static void vnni_tile(int32_t *sums, const uint8_t *inputs, const int8_t *panel,
                                                            long depth) {
    __m512i totals[2 * TILE] = {{0}};
    for (long run = 0; run < depth; run += RUN)
        _Pragma("GCC unroll 40") for (int step = 0; step < RUN / 4 * TILE; step++) {
            long k = run + step / TILE * 4, r = step % TILE, t = 2 * r + step / TILE % 2;
            int32_t four;
            memcpy(&four, inputs + r * depth + k, 4);
            totals[t] = _mm512_dpbusd_epi32(totals[t], _mm512_set1_epi32(four), _mm512_loadu_si512(panel + k * COLUMNS));
        }
    for (int r = 0; r < TILE; r++)
        _mm512_storeu_si512(sums + r * COLUMNS, _mm512_add_epi32(totals[2 * r], totals[2 * r + 1]));
}

static Tile *fastest_tile(int rank) {
    if (rank < 1 && __builtin_cpu_supports("avx512vnni")) return vnni_tile;
    return rank < 2 && __builtin_cpu_supports("avx2") ? avx2_tile : plain_tile;
}

#elif defined(__aarch64__)
#include <arm_neon.h>
#ifdef __ARM_FEATURE_DOTPROD
#define HAS_DOT_PRODUCT 1
#else
#include <sys/auxv.h>
#define HAS_DOT_PRODUCT (getauxval(AT_HWCAP) & HWCAP_ASIMDDP)
__attribute__((target("arch=armv8.2-a+dotprod")))
#endif
static void neon_tile(int32_t *sums, const uint8_t *inputs, const int8_t *panel, long depth) {
    int32x4_t totals[4 * TILE] = {{0}};
    for (long k = 0; k < depth; k += 4)
        _Pragma("GCC unroll 20") for (int t = 0; t < 4 * TILE; t++) {
            int32_t four;
            memcpy(&four, inputs + t / 4 * depth + k, 4);
            int8x16_t weights = vld1q_s8(panel + k * COLUMNS + t % 4 * 16);
            totals[t] = vdotq_s32(totals[t], vreinterpretq_s8_s32(vdupq_n_s32(four)), weights);
        }
    for (int t = 0; t < 4 * TILE; t++) vst1q_s32(sums + 4 * t, totals[t]);
}

static Tile *fastest_tile(int rank) { return rank < 2 && HAS_DOT_PRODUCT ? neon_tile : plain_tile; }

#else
static Tile *fastest_tile(int rank) { return plain_tile; }
#endif

/* Scale a row to whole numbers within MIDDLE ± MIDDLE, and return what one of them is worth. */
INLINE float round_to_bytes(uint8_t *restrict bytes, const float *restrict row, long size) {
    int32_t top = 0x0d800000; /* 2⁻¹⁰⁰; the bits of positive floats sort as they do */
    for (long k = 0; k < size; k++) {
        int32_t bits;
        memcpy(&bits, row + k, sizeof bits);
        top = (bits & INT32_MAX) > top ? bits & INT32_MAX : top;
    }
    float largest;
    memcpy(&largest, &top, sizeof largest);
    float scale = MIDDLE / largest;
    for (long k = 0; k < size; k++) bytes[k] = (uint8_t)(int32_t)(row[k] * scale + (MIDDLE + 0.5f));
    return largest / MIDDLE;
}

typedef struct {
    const int8_t *panels;   /* [width / COLUMNS, padded / 4, COLUMNS, 4] */
    const float *scales;    /* what one unit of each column is worth */
    const int32_t *offsets; /* MIDDLE times each column's sum */
    long depth, padded, width;
    Tile *tile;
} Bytes;

/* out[r] = bias + a[order[r]] · b. With no bias it adds to `out`, and with no order it takes the rows of `a` in turn.
   `work` is [TILE, padded]. */
VECTORISED static void byte_product(float *out, const float *bias, const float *a, const long long *order, long rows,
                                    const Bytes *matrix, uint8_t *work) {
    const Bytes b = *matrix;
    for (long first = 0; first < rows; first += TILE, out += TILE * b.width) {
        long count = rows - first < TILE ? rows - first : TILE;
        float own[TILE];
        int32_t sums[TILE * COLUMNS] __attribute__((aligned(32)));
        for (long r = 0; r < count; r++)
            own[r] = round_to_bytes(work + r * b.padded, a + (order ? order[first + r] : first + r) * b.depth, b.depth);
        for (long column = 0; column < b.width; column += COLUMNS) {
            b.tile(sums, work, b.panels + column * b.padded, b.padded);
            for (long c = column; c < column + COLUMNS; c += LANES) {
                ints offsets = *(ints *)(b.offsets + c);
                floats scales = AT(b.scales + c);
                for (long r = 0; r < count; r++) {
                    floats whole = __builtin_convertvector(*(ints *)(sums + r * COLUMNS + c - column) - offsets, floats);
                    AT(out + r * b.width + c) = AT(bias ? bias + c : out + r * b.width + c) + whole * (own[r] * scales);
                }
            }
        }
    }
}

#endif
