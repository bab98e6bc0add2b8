/* The hashes that name features and words in a model file, and the table that finds them. Changing one changes the format. */
#ifndef GENEPIPE_HASHING_H
#define GENEPIPE_HASHING_H

#include "simd.h"

#define HASH_SEED 0x243F6A8885A308D3ULL

INLINE uint64_t absorb(uint64_t state, uint64_t value) {
    state = (state ^ value) * 0x9E3779B97F4A7C15ULL;
    return state ^ (state >> 29);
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
INLINE int64_t find_key(const KeyTable *table, uint64_t key) {
    const ints ranks = {1, 2, 3, 4, 5, 6, 7, 8};
    uint32_t first = table->directory[key >> table->shift], after = table->directory[(key >> table->shift) + 1];
    for (;; first += LANES) {
        ints hits = (*(const ints *)(table->fingerprints + first) == (int32_t)key) & (ranks <= (int32_t)(after - first));
        hits &= ranks;
        uint64_t words[4];
        memcpy(words, &hits, sizeof words);
        uint64_t folded = words[0] | words[1] | words[2] | words[3];
        uint32_t rank = (uint32_t)(folded | folded >> 32);
        if (__builtin_expect(after - first <= LANES, 1) || rank)
            return rank && rank <= after - first ? (int64_t)first + rank - 1 : -1;
    }
}

/* `find_key` for many keys, in stages, so that their cache misses overlap. */
INLINE void find_keys(const KeyTable *table, const uint64_t *keys, int32_t *positions, int64_t count) {
    for (int64_t i = 0; i < count; i++) {
        if (i + 16 < count) __builtin_prefetch(table->directory + (keys[i + 16] >> table->shift));
        if (i + 8 < count) __builtin_prefetch(table->fingerprints + table->directory[keys[i + 8] >> table->shift]);
        positions[i] = (int32_t)find_key(table, keys[i]);
    }
}

#endif
