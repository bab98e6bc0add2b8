#include "simd.h"

#define IMPOSSIBLE (1 << 29)

/* The least left[k] + right[k] for k from first to last. Whole-number costs let this reduction be vectorised. */
INLINE int32_t best_split(const int32_t *left, const int32_t *right, int first, int last) {
    int32_t best = IMPOSSIBLE;
    for (int k = first; k <= last; k++) best = left[k] + right[k] < best ? left[k] + right[k] : best;
    return best;
}

/* The first and last fencepost at which a symbol has been found to end (for a start) or to start (for an end). */
typedef struct { int16_t first, last; } Reach;

/* Rules are sorted by left child, and those of child b are rules[bounds[b]] to rules[bounds[b + 1]]. */
typedef struct { int32_t parent, left, right, cost; } Rule;

/* cell[A] = min over A → B C and k of cost + from_start[B, k] + to_end[C, k], for one span. */
VECTORISED static void combine(int32_t *cell, const Rule *rules, const int32_t *bounds, const int32_t *started,
                               long count, const int32_t *from_start, long start_stride, const Reach *ends,
                               const int32_t *to_end, long end_stride, const Reach *starts) {
    for (long s = 0; s < count; s++) {
        int32_t left = started[s], right = -1, best = IMPOSSIBLE;
        Reach reach = ends[left];
        for (const Rule *rule = rules + bounds[left]; rule < rules + bounds[left + 1]; rule++) {
            if (rule->right != right) { /* rules with the same children share the search for a split */
                right = rule->right;
                best = best_split(from_start + left * start_stride, to_end + right * end_stride,
                                  reach.first > starts[right].first ? reach.first : starts[right].first,
                                  reach.last < starts[right].last ? reach.last : starts[right].last);
            }
            int32_t total = best + rule->cost;
            cell[rule->parent] = total < cell[rule->parent] ? total : cell[rule->parent];
        }
    }
}
