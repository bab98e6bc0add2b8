/* CKY, a width at a time. A symbol's row for a width holds its cost at each start, so that one vector instruction
   applies a rule to eight spans. Lanes past the last start may hold any cost, and no real span ever reads them. */
#include "core/simd.h"

#define IMPOSSIBLE (1 << 29)
#define LANES 8

typedef struct { int32_t parent, left, right, cost; } Rule;
typedef struct { int32_t least, most; } Widths; /* at which a symbol has been found so far */

INLINE int32_t lesser(int32_t a, int32_t b) { return a < b ? a : b; }
INLINE int32_t greater(int32_t a, int32_t b) { return a > b ? a : b; }

/* parent[i] = min(parent[i], cost + min over k of left[k][i] + right[width − k][i + k]), for LANES starts. */
INLINE void apply(int32_t *restrict parent, const int32_t *left, const int32_t *right, const int32_t *rows, int width,
                  int first, int last, int32_t cost) {
    int32_t best[LANES];
    for (int i = 0; i < LANES; i++) best[i] = IMPOSSIBLE;
    for (int k = first; k <= last; k++) {
        const int32_t *a = left + rows[k], *b = right + rows[width - k] + k;
#pragma GCC unroll 1 /* unrolled first, the loop would be vectorised over k instead */
        for (int i = 0; i < LANES; i++) best[i] = lesser(best[i], a[i] + b[i]);
    }
#pragma GCC unroll 1
    for (int i = 0; i < LANES; i++) parent[i] = lesser(parent[i], best[i] + cost);
}

/* Apply every binary rule at one width. Symbol s has its rows from costs[s · size], that of width w at rows[w]. */
VECTORISED static void combine(int32_t *costs, long size, const int32_t *rows, const Widths *found, const Rule *rules,
                               long count, int width, int starts) {
    for (const Rule *rule = rules; rule < rules + count; rule++) {
        int first = greater(found[rule->left].least, width - found[rule->right].most);
        int last = lesser(found[rule->left].most, width - found[rule->right].least);
        for (int i = 0; first <= last && i < starts; i += LANES)
            apply(costs + rule->parent * size + rows[width] + i, costs + rule->left * size + i,
                  costs + rule->right * size + i, rows, width, first, last, rule->cost);
    }
}

/* Take symbols below `whole` off the starts that `floors` forbids with IMPOSSIBLE, and note which are left. */
VECTORISED static void settle(int32_t *row, long size, Widths *found, long symbols, long whole, const int32_t *floors,
                              int width, int starts) {
    for (long s = 0; s < symbols; s++, row += size) {
        int32_t best = IMPOSSIBLE;
        for (int i = 0; s < whole && i < starts; i++) row[i] = greater(row[i], floors[i]);
        for (int i = 0; i < starts; i++) best = lesser(best, row[i]);
        if (best < IMPOSSIBLE) found[s] = (Widths){lesser(found[s].least, width), width};
    }
}
