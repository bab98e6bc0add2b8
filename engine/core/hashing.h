/* The hashes that name features and words in a model file, and the table that finds them. Changing one changes the format. */
#ifndef GENEPIPE_HASHING_H
#define GENEPIPE_HASHING_H

#include <sys/mman.h>

#include "core/simd.h"

#define HASH_SEED 0x243F6A8885A308D3ULL

INLINE uint64_t absorb(uint64_t state, uint64_t value) {
    state = (state ^ value) * 0x9E3779B97F4A7C15ULL;
    return state ^ (state >> 29);
}

/* In a large table, finding the page of a slot otherwise takes longer than reading it. */
INLINE void prefer_huge_pages(void *start, size_t size) {
#ifdef MADV_HUGEPAGE
    if (size >= 2 << 20) madvise((void *)((uintptr_t)start & ~(uintptr_t)4095), size, MADV_HUGEPAGE);
#endif
}

/* A cell, or a piece of one, that makes a feature. */
typedef struct {
    uint64_t hash;
    int32_t owner;
    float value;
} Part;

/* Keys sorted by their top bits, which `directory` indexes. Only the low 32 bits are stored. */
typedef struct {
    const uint32_t *directory;    /* [buckets + 1] */
    const uint32_t *fingerprints; /* [size + LANES] */
    int shift;                    /* 64 − log2(buckets) */
} KeyTable;

/* The key's position, or −1. A bucket holds about three keys, so one branch-free round nearly always settles it. */
INLINE int64_t find_in_bucket(const KeyTable *table, uint32_t first, uint32_t after, uint32_t fingerprint) {
    for (;; first += LANES) {
        ints equal = *(const ints *)(table->fingerprints + first) == (int32_t)fingerprint;
        uint32_t rank = __builtin_ctz(lane_bits(&equal) | 1u << LANES), size = after - first;
        if (__builtin_expect(size <= LANES, 1)) return (first + rank) | -(int64_t)(rank >= size);
        if (rank < LANES) return first + rank;
    }
}

INLINE int64_t find_key(const KeyTable *table, uint64_t key) {
    const uint32_t *bucket = table->directory + (key >> table->shift);
    return find_in_bucket(table, bucket[0], bucket[1], (uint32_t)key);
}

/* `find_key` for many keys, in passes without branches, so that their cache misses overlap. */
INLINE void find_keys(const KeyTable *table, const uint64_t *keys, int32_t *positions, int64_t count) {
    enum { AHEAD = 128 };
    for (int64_t base = 0; base < count; base += AHEAD) {
        int64_t after = base + AHEAD < count ? base + AHEAD : count;
        for (int64_t i = base; i < after; i++) __builtin_prefetch(table->directory + (keys[i] >> table->shift));
        for (int64_t i = base; i < after; i++) {
            const uint32_t *fingerprints = table->fingerprints + table->directory[keys[i] >> table->shift];
            __builtin_prefetch(fingerprints), __builtin_prefetch(fingerprints + LANES - 1);
        }
        for (int64_t i = base; i < after; i++) positions[i] = (int32_t)find_key(table, keys[i]);
    }
}

#endif
