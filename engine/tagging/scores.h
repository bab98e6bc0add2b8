/* Summing feature weights: once for each word type into rows, then the rows and conjunctions of each token. */
#include "hashing.h"

typedef int8_t bytes __attribute__((vector_size(8), aligned(1), may_alias));
typedef int16_t shorts __attribute__((vector_size(16), aligned(2), may_alias));

#define ROW_STEP (1.0f / 512) /* of a quantized row, whose range is thus ±64 */
enum { BLOCK = 256 };

/* A row of `outputs` weights for each key, with LANES of slack at the end. Sums are `width` wide, a multiple of
   LANES; what lands in the surplus lanes is never read. */
typedef struct {
    KeyTable keys;
    const void *weights; /* int8 if quantized, else float */
    int quantized, outputs, width;
} Weights;

#if defined(__clang__)
#define WIDEN(type, pointer) __builtin_convertvector(*(const type *)(pointer), floats)
#else /* GCC turns this form into one widening load, and the builtin into eight scalar ones. */
#define WIDEN(type, pointer)                                                                                           \
    __builtin_convertvector(((ints){(pointer)[0], (pointer)[1], (pointer)[2], (pointer)[3], (pointer)[4],              \
                                    (pointer)[5], (pointer)[6], (pointer)[7]}),                                        \
                            floats)
#endif

INLINE const void *weights_at(const Weights *table, int64_t position) {
    return (const char *)table->weights + position * table->outputs * (table->quantized ? 1 : sizeof(float));
}

INLINE void add_weights(const Weights *table, int64_t position, float factor, float *sum) {
    const void *row = weights_at(table, position);
    if (table->quantized)
        for (int j = 0; j < table->width; j += LANES) AT(sum + j) += factor * WIDEN(bytes, (const int8_t *)row + j);
    else
        for (int j = 0; j < table->width; j += LANES) AT(sum + j) += factor * AT((const float *)row + j);
}

/* Looks up a block of keys. Lists the ones found, without a branch to mispredict, and prefetches their weights. */
INLINE int find_block(const Weights *table, const uint64_t *keys, int count, int32_t *positions, int32_t *found) {
    int hits = 0;
    find_keys(&table->keys, keys, positions, count);
    for (int i = 0; i < count; i++) found[hits] = i, hits += positions[i] >= 0;
    for (int h = 0; h < hits; h++) __builtin_prefetch(weights_at(table, positions[found[h]]));
    return hits;
}

/* rows[part.owner − origin] += part.value · step · the weights of (seed, part.hash) */
VECTORISED static void add_parts(const Weights *table, uint64_t seed, float step, const Part *parts, int64_t count,
                                 int64_t origin, float *rows, int64_t row_stride) {
    uint64_t keys[BLOCK];
    int32_t positions[BLOCK], found[BLOCK + 1];
    for (int64_t base = 0; base < count; base += BLOCK) {
        int size = count - base < BLOCK ? count - base : BLOCK;
        for (int i = 0; i < size; i++) keys[i] = absorb(seed, parts[base + i].hash);
        for (int h = 0, hits = find_block(table, keys, size, positions, found); h < hits; h++) {
            const Part *part = parts + base + found[h];
            add_weights(table, positions[found[h]], step * part->value, rows + (part->owner - origin) * row_stride);
        }
    }
}

/* Token t's score takes row[slot] of the token at t + offset. */
typedef struct {
    int32_t offset, slot;
} Tap;

/* rows is [values][slots][width]. Quantized rows add up as integers, which cannot overflow 32 bits. */
VECTORISED static void add_rows(const void *rows, int quantized, int slots, int width, const int32_t *codes,
                                const int32_t *bounds, int64_t sentences, const Tap *taps, int tap_count,
                                float *scores) {
    int64_t size = (int64_t)slots * width, row_bytes = size * (quantized ? 2 : 4), total = bounds[sentences];
    for (int64_t s = 0; s < sentences; s++)
        for (int64_t t = bounds[s]; t < bounds[s + 1]; t++) {
            if (t + 16 < total)
                for (int64_t line = 0; line < row_bytes; line += 64)
                    __builtin_prefetch((const char *)rows + codes[t + 16] * row_bytes + line);
            int first = 0, after = tap_count; /* taps are sorted by offset */
            while (first < after && t + taps[first].offset < bounds[s]) first++;
            while (first < after && t + taps[after - 1].offset >= bounds[s + 1]) after--;
            int64_t starts[2 * BLOCK];
            for (int k = first; k < after; k++) starts[k] = codes[t + taps[k].offset] * size + taps[k].slot * width;
            for (int j = 0; j < width; j += LANES) {
                floats sum = {0};
                if (quantized) {
                    ints whole = {0};
                    for (int k = first; k < after; k++) {
                        const int16_t *r = (const int16_t *)rows + starts[k] + j;
                        whole += (ints){r[0], r[1], r[2], r[3], r[4], r[5], r[6], r[7]};
                    }
                    sum = __builtin_convertvector(whole, floats) * ROW_STEP;
                } else {
                    for (int k = first; k < after; k++) sum += AT((const float *)rows + starts[k] + j);
                }
                AT(scores + t * width + j) += sum;
            }
        }
}

/* Absorbs into each token's key the hash of the cell at `offset`, or 0 beyond the sentence. */
static void absorb_cells(uint64_t *keys, const uint64_t *hashes, int offset, const int32_t *bounds, int64_t sentences) {
    for (int64_t s = 0; s < sentences; s++) {
        int64_t first = bounds[s], size = bounds[s + 1] - first;
        for (int64_t i = 0; i < size; i++)
            keys[first + i] = absorb(keys[first + i], (uint64_t)(i + offset) < (uint64_t)size ? hashes[first + i + offset] : 0);
    }
}

/* scores[t] += step · the weights of keys[t] */
VECTORISED static void add_keys(const Weights *table, const uint64_t *keys, int64_t count, float step, float *scores) {
    int32_t positions[BLOCK], found[BLOCK + 1];
    for (int64_t base = 0; base < count; base += BLOCK) {
        int size = count - base < BLOCK ? count - base : BLOCK;
        for (int h = 0, hits = find_block(table, keys + base, size, positions, found); h < hits; h++)
            add_weights(table, positions[found[h]], step, scores + (base + found[h]) * table->width);
    }
}

VECTORISED static void quantize_rows(const float *rows, int64_t count, int16_t *out) {
    for (int64_t i = 0; i < count; i++) {
        float level = rows[i] / ROW_STEP;
        level = level < 32767 ? (level > -32767 ? level : -32767) : 32767;
        out[i] = (int16_t)(level + (level < 0 ? -0.5f : 0.5f));
    }
}
