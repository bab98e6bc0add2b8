/* A window network of 32 units, in 16-bit integers from the cached rows to the scores.
   A pass exists for each width of register. All give the same integers, and the widest that the CPU has is used. */
#include "core/simd.h"

enum { UNITS = 32, TAPS = 5, MOST_COLUMNS = 8, MOST_TOGETHER = 4, COMING = 80 };

typedef struct {
    const int16_t *rows[MOST_COLUMNS]; /* [values][TAPS][UNITS]: what a token adds to the one at 2 − tap from it */
    const int32_t *codes[MOST_COLUMNS];
    const int16_t *offsets; /* [UNITS] */
    const int16_t *layer;   /* [UNITS / 2][scores][2], so small that no sum overflows */
    const float *biases;
    float scale;
    int columns;
    int64_t tokens;
} Window;

/* `hidden` and `scores` have room for MOST_TOGETHER tokens more than the sentence has. */
typedef void Pass(const Window *, int64_t first, int64_t after, int16_t *hidden, float *scores);

#define PASS plain_pass
#define BYTES 16
#define TARGET
#define OVERFLOWS(a, b) (((a ^ WRAPPED(a, b)) & (b ^ WRAPPED(a, b))) >> 15)
#define WRAPPED(a, b) ((halves)((unsigned_halves)a + (unsigned_halves)b))
#define SATURATED(a, b) ((OVERFLOWS(a, b) & ((a >> 15) ^ 0x7FFF)) | (~OVERFLOWS(a, b) & WRAPPED(a, b)))
#define LOW(a) ((((wholes)a & 0xFFFF) ^ 0x8000) - 0x8000)
#define ADD_PAIRS(sum, a, b) (sum + LOW(a) * LOW(b) + ((wholes)a >> 16) * ((wholes)b >> 16))
#include "window_pass.h"

#if defined(__x86_64__)
#include <immintrin.h>

#define PASS avx2_pass
#define BYTES 32
#define TARGET __attribute__((target("avx2")))
#define SATURATED(a, b) (halves) _mm256_adds_epi16((__m256i)a, (__m256i)b)
#define ADD_PAIRS(sum, a, b) (sum + (wholes)_mm256_madd_epi16((__m256i)a, (__m256i)b))
#include "window_pass.h"

#define PASS avx512_pass
#define BYTES 64
#define TARGET __attribute__((target("avx512bw,avx512vnni")))
#define SATURATED(a, b) (halves) _mm512_adds_epi16((__m512i)a, (__m512i)b)
#define ADD_PAIRS(sum, a, b) (wholes) _mm512_dpwssd_epi32((__m512i)sum, (__m512i)a, (__m512i)b)
#include "window_pass.h"
#endif

static Pass *widest_pass(int most_bytes) {
#if defined(__x86_64__)
    if (most_bytes >= 64 && __builtin_cpu_supports("avx512vnni")) return avx512_pass;
    if (most_bytes >= 32 && __builtin_cpu_supports("avx2")) return avx2_pass;
#endif
    return plain_pass;
}
