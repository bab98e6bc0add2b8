/* Summing feature weights: once for each word type into rows, then the rows and conjunctions of each token. */
#include "core/hashing.h"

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
#define WIDEN_TO_INTS(type, pointer) __builtin_convertvector(*(const type *)(pointer), ints)
#else /* GCC turns this form into one widening load, and the builtin into eight scalar ones. */
#define WIDEN_TO_INTS(type, p) ((ints){(p)[0], (p)[1], (p)[2], (p)[3], (p)[4], (p)[5], (p)[6], (p)[7]})
#endif
#define WIDEN(type, pointer) __builtin_convertvector(WIDEN_TO_INTS(type, pointer), floats)

INLINE const void *weights_at(const Weights *table, int64_t position) {
    return (const char *)table->weights + position * table->outputs * (table->quantized ? 1 : sizeof(float));
}

INLINE void add_weights(const Weights *table, int64_t position, float factor, float *restrict sum) {
    const void *row = weights_at(table, position);
    const int width = table->width;
    if (!table->quantized)
        for (int j = 0; j < width; j += LANES) AT(sum + j) += factor * AT((const float *)row + j);
    else if (width == 4 * LANES) /* the default model: worth a loop of known length */
        for (int j = 0; j < 4 * LANES; j += LANES) AT(sum + j) += factor * WIDEN(bytes, (const int8_t *)row + j);
    else
        for (int j = 0; j < width; j += LANES) AT(sum + j) += factor * WIDEN(bytes, (const int8_t *)row + j);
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

/* The same for vectors. They all have the same dimensions, whose weights are looked up once. */
VECTORISED static void add_vectors(const Weights *table, uint64_t seed, float step, const Part *parts, int64_t count,
                                   int64_t origin, float *rows, int64_t row_stride) {
    int32_t positions[BLOCK];
    for (int64_t i = 0, first = 0, known = 0; i < count; i++) {
        first = parts[i].owner == parts[first].owner ? first : i;
        int32_t position = i - first < known ? positions[i - first] : find_key(&table->keys, absorb(seed, parts[i].hash));
        if (i - first == known && known < BLOCK) positions[known++] = position;
        if (position >= 0) add_weights(table, position, step * parts[i].value, rows + (parts[i].owner - origin) * row_stride);
    }
}

/* Tokens are scored a block at a time, so that their scores stay in the first-level cache through all the passes. */
enum { REACH = 16 }; /* the widest offset of a template */

typedef struct {
    int64_t first, size, total;             /* of the block, and of the batch */
    int32_t before[BLOCK], beyond[BLOCK];   /* how many tokens of its sentence precede and follow each token */
} Block;

static void start_block(Block *block, int64_t first, const int32_t *bounds, int64_t *sentence, int64_t total) {
    block->first = first, block->total = total, block->size = total - first < BLOCK ? total - first : BLOCK;
    for (int i = 0; i < block->size; i++) {
        while (bounds[*sentence + 1] <= first + i) ++*sentence;
        block->before[i] = first + i - bounds[*sentence], block->beyond[i] = bounds[*sentence + 1] - 1 - first - i;
    }
}

INLINE int in_sentence(const Block *block, int i, int offset) {
    return offset < 0 ? block->before[i] >= -offset : block->beyond[i] >= offset;
}

/* Token t's score takes row[slot] of the token at t + offset. */
typedef struct {
    int32_t offset, slot;
} Tap;

/* Values are numbered as they are met, so the first are mostly frequent ones, which are in the cache already. */
enum { SIDE = 2, WINDOW = 2 * SIDE + 1, LOOK_AHEAD = 12, FREQUENT = 512 };

/* `add_rows` for a network's window, in which slot k is for the offset k − SIDE. */
INLINE void add_window(const Block *block, const int16_t *rows, const int32_t *own, const int16_t *nothing,
                       float *restrict scores, const int width) {
    int blank = 1; /* whether the value 0 adds nothing: in a sparse column, most windows hold no other */
    for (int k = 0; k < WINDOW; k++) blank &= !memcmp(rows + k * width, nothing, width * sizeof(int16_t));
    for (int i = 0; i < block->size; i++) {
        int64_t coming = own[block->first + i + LOOK_AHEAD < block->total ? i + LOOK_AHEAD : i];
        for (int at = 0; coming >= FREQUENT && at < WINDOW * width; at += 32)
            __builtin_prefetch(rows + coming * WINDOW * width + at);
        const int16_t *sources[WINDOW];
        if (block->before[i] >= SIDE && block->beyond[i] >= SIDE) {
            if (blank && !(own[i - 2] | own[i - 1] | own[i] | own[i + 1] | own[i + 2])) continue;
#pragma GCC unroll 5
            for (int k = 0; k < WINDOW; k++) sources[k] = rows + ((int64_t)own[i + k - SIDE] * WINDOW + k) * width;
        } else {
#pragma GCC unroll 5
            for (int k = 0; k < WINDOW; k++)
                sources[k] = in_sentence(block, i, k - SIDE) ? rows + ((int64_t)own[i + k - SIDE] * WINDOW + k) * width : nothing;
        }
        for (int j = 0; j < width; j += LANES) {
            ints sum = {0};
#pragma GCC unroll 5
            for (int k = 0; k < WINDOW; k++) sum += WIDEN_TO_INTS(shorts, sources[k] + j);
            AT(scores + i * width + j) += __builtin_convertvector(sum, floats) * ROW_STEP;
        }
    }
}

/* scores += the rows of each tap. `rows` is [values][slots][width], of int16 if quantized; `nothing` is a row of 0. */
VECTORISED static void add_rows(const Weights *table, const Block *block, const char *rows, int slots,
                                const int32_t *codes, const Tap *taps, int tap_count, const char *nothing,
                                float *restrict scores) {
    const int width = table->width;
    const int64_t slot_bytes = width * (table->quantized ? 2 : 4), row_bytes = slots * slot_bytes;
    const int32_t *own = codes + block->first;
    int is_window = table->quantized && width % (4 * LANES) == 0 && tap_count == WINDOW && slots == WINDOW;
    for (int k = 0; k < tap_count; k++) is_window &= taps[k].offset == k - SIDE && taps[k].slot == k;
    if (is_window && width == 4 * LANES)
        return add_window(block, (const int16_t *)rows, own, (const int16_t *)nothing, scores, 4 * LANES);
    if (is_window) return add_window(block, (const int16_t *)rows, own, (const int16_t *)nothing, scores, width);
    for (int k = 0; k < tap_count; k++) {
        const int offset = taps[k].offset;
        const char *base = rows + taps[k].slot * slot_bytes;
        for (int i = 0; i < block->size; i++) {
            if (block->first + BLOCK + i < block->total) __builtin_prefetch(base + own[BLOCK + i] * row_bytes, 0, 2);
            int inside = in_sentence(block, i, offset);
            const char *row = inside ? base + own[inside ? i + offset : i] * row_bytes : nothing;
            float *sum = scores + i * width;
            if (!table->quantized)
                for (int j = 0; j < width; j += LANES) AT(sum + j) += AT((const float *)row + j);
            else if (width == 2 * LANES)
                for (int j = 0; j < 2 * LANES; j += LANES) AT(sum + j) += WIDEN(shorts, (const int16_t *)row + j) * ROW_STEP;
            else
                for (int j = 0; j < width; j += LANES) AT(sum + j) += WIDEN(shorts, (const int16_t *)row + j) * ROW_STEP;
        }
    }
}

/* cells[REACH + i] becomes the hash of the cell of the block's token i, with a margin on either side. */
static void fetch_cells(const Block *block, const uint64_t *hashes, const int32_t *codes, uint64_t *cells) {
    int64_t first = block->first < REACH ? -block->first : -REACH, after = block->total - block->first;
    for (int64_t i = first; i < after && i < BLOCK + REACH; i++) cells[REACH + i] = hashes[codes[block->first + i]];
}

/* Absorbs into each token's key the hash of the cell at `offset`, or 0 beyond the sentence. */
VECTORISED static void absorb_cells(const Block *block, uint64_t *restrict keys, const uint64_t *cells, int offset) {
    for (int i = 0; i < block->size; i++)
        keys[i] = absorb(keys[i], cells[REACH + i + offset] & -(uint64_t)in_sentence(block, i, offset));
}

/* scores[i] += step · the weights of keys[i] */
VECTORISED static void add_keys(const Weights *table, const uint64_t *keys, int count, float step, float *scores) {
    int32_t positions[BLOCK], found[BLOCK + 1];
    for (int h = 0, hits = find_block(table, keys, count, positions, found); h < hits; h++)
        add_weights(table, positions[found[h]], step, scores + found[h] * table->width);
}

VECTORISED static void quantize_rows(const float *rows, int64_t count, int16_t *out) {
    for (int64_t i = 0; i < count; i++) {
        float level = rows[i] / ROW_STEP;
        level = level < 32767 ? (level > -32767 ? level : -32767) : 32767;
        out[i] = (int16_t)(level + (level < 0 ? -0.5f : 0.5f));
    }
}

VECTORISED static void rectify(float *rows, int64_t count, int width, const float *floors) {
    for (int64_t i = 0; i < count; i++)
        for (int j = 0; j < width; j += LANES) {
            floats sum = AT(rows + i * width + j), floor = AT(floors + j);
            AT(rows + i * width + j) = SELECT(sum > floor, sum, floor);
        }
}
