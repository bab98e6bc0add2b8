/* Forward-backward over one sentence, in probabilities that are rescaled at every token. */
#include <math.h>

#include "core/simd.h"

/* An emission this far below its token's best is raised to that level, so that no path's weight underflows. */
#define EMISSION_RANGE 20.0f

/* S states, in rows padded with zeros to P, a multiple of LANES. Weights are exp(score). */
typedef struct {
    int S, P;
    const float *step;     /* [S + 1][P] from, to; the last row leaves the sentence start */
    const float *back;     /* [S + 1][P] to, from; the last row enters the sentence end */
    const float *join;     /* [S][P] the steps that stay inside one mention */
    const float *cut;      /* [S + 1][P] the other steps */
    const float *cut_back; /* [S + 1][P] the same, transposed like `back` */
    const float *members;  /* [types + 2][P] 1 for the states of each type, of any type, and for all states */
    int types;
} Chain;

/* Scratch for a sentence of n tokens. alpha[t]·beta[t] is the posterior of token t's state. */
typedef struct {
    float *emission, *alpha, *beta; /* [n][P] */
    float *scale;                   /* [n] what alpha[t] was multiplied by */
    float *spare;                   /* [3][P] */
} Work;

INLINE void times(const float *row, const float *matrix, float *out, int S, int P) {
    for (int j = 0; j < P; j += LANES) {
        floats even = row[0] * AT(matrix + j), odd = S > 1 ? row[1] * AT(matrix + P + j) : SPLAT(0);
        for (int i = 2; i + 1 < S; i += 2) {
            even += row[i] * AT(matrix + i * P + j);
            odd += row[i + 1] * AT(matrix + (i + 1) * P + j);
        }
        if (S & 1 && S > 1) even += row[S - 1] * AT(matrix + (S - 1) * P + j);
        AT(out + j) = even + odd;
    }
}

INLINE float dot(const float *a, const float *b, int P) {
    floats sum = AT(a) * AT(b);
    for (int j = LANES; j < P; j += LANES) sum += AT(a + j) * AT(b + j);
    return lane_sum(sum);
}

INLINE float sum_of(const float *a, int P) {
    floats sum = AT(a);
    for (int j = LANES; j < P; j += LANES) sum += AT(a + j);
    return lane_sum(sum);
}

INLINE void product(const float *a, const float *b, float factor, float *out, int P) {
    for (int j = 0; j < P; j += LANES) AT(out + j) = AT(a + j) * AT(b + j) * factor;
}

INLINE float best_of(const float *scores, int S) {
    float best = scores[0];
    for (int s = 1; s < S; s++) best = scores[s] > best ? scores[s] : best;
    return best;
}

/* Returns what the final alpha sums to. Z is that, over the scales, times exp of each token's best score. */
INLINE float forward_backward(const Chain *chain, const float *scores, int64_t stride, int64_t n, const Work *work,
                              int S, int P) {
    float *restrict emission = work->emission, *alpha = work->alpha, *beta = work->beta, *spare = work->spare;
    for (int64_t t = 0; t < n; t++) {
        const float *row = scores + t * stride;
        float best = best_of(row, S);
        for (int j = 0; j < P; j += LANES) {
#define LANE(i) (j + i < S ? row[j + i] : best)
            floats gaps = (floats){LANE(0), LANE(1), LANE(2), LANE(3), LANE(4), LANE(5), LANE(6), LANE(7)} - best;
#undef LANE
            AT(emission + t * P + j) = SELECT(gaps > -EMISSION_RANGE, gaps, SPLAT(-EMISSION_RANGE));
            exp_lanes(emission + t * P + j);
        }
    }

    /* alpha[t] ∝ (alpha[t−1] · step) ∘ emission[t], and beta[t] ∝ step · (emission[t+1] ∘ beta[t+1]).
       Each step waits for the last, so the two passes run side by side, and each step goes ahead with the unscaled
       vector while its scale is still being worked out. */
    const float *all = chain->members + (chain->types + 1) * P;
    float *ahead = spare, *behind = spare + P, *moved = spare + 2 * P;
    product(chain->step + S * P, emission, 1, ahead, P);
    memcpy(beta + (n - 1) * P, chain->back + S * P, P * sizeof(float));
    for (int64_t t = 0, u = n - 1;; t++, u--) {
        float scale = work->scale[t] = 1 / sum_of(ahead, P);
        product(ahead, all, scale, alpha + t * P, P);
        if (!u) break;
        times(ahead, chain->step, moved, S, P);
        product(moved, emission + (t + 1) * P, scale, ahead, P);

        product(emission + u * P, beta + u * P, 1, behind, P);
        times(behind, chain->back, moved, S, P);
        product(moved, all, 1 / sum_of(behind, P), beta + (u - 1) * P, P);
    }
    for (int64_t t = 0; t < n; t++) product(beta + t * P, all, 1 / dot(alpha + t * P, beta + t * P, P), beta + t * P, P);
    return dot(alpha + (n - 1) * P, chain->back + S * P, P);
}

/* log Z, less each token's best score. */
INLINE double log_weight(const Work *work, int64_t n, float ending) {
    double sum = 0, running = 1 / (double)ending;
    for (int64_t t = 0; t < n; t++) {
        running *= work->scale[t];
        if (running < 1e-200 || running > 1e200) sum += log(running), running = 1;
    }
    return -(sum + log(running));
}

INLINE double expect(const Chain *chain, const float *scores, int64_t stride, int64_t n, const int32_t *gold,
                     const Work *work, float *marginals, float *pairs, int S, int P) {
    double total = log_weight(work, n, forward_backward(chain, scores, stride, n, work, S, P));
    float *spare = work->spare;
    for (int64_t t = 0; t < n; t++) {
        float best = best_of(scores + t * stride, S);
        float gap = gold ? best - scores[t * stride + gold[t]] : best;
        total += gold && gap > EMISSION_RANGE ? EMISSION_RANGE : gap;
        for (int s = 0; s < S; s++) marginals[t * S + s] = work->alpha[t * P + s] * work->beta[t * P + s];
        if (!t) continue;
        product(work->emission + t * P, work->beta + t * P, work->scale[t], spare, P);
        for (int i = 0; i < S; i++)
            for (int j = 0; j < P; j += LANES)
                AT(pairs + i * P + j) += work->alpha[(t - 1) * P + i] * AT(spare + j) * AT(chain->step + i * P + j);
    }
    return total;
}

/* Writes marginals[n][S] and adds the expected transitions to pairs[S][P]. Returns log Z, less the `gold` path's
   emissions if one is given. */
VECTORISED static double expectations(const Chain *chain, const float *scores, int64_t stride, int64_t n,
                                      const int32_t *gold, const Work *work, float *marginals, float *pairs) {
    if (chain->S == 5) return expect(chain, scores, stride, n, gold, work, marginals, pairs, 5, LANES);
    if (chain->S == 6) return expect(chain, scores, stride, n, gold, work, marginals, pairs, 6, LANES);
    if (chain->P == LANES) return expect(chain, scores, stride, n, gold, work, marginals, pairs, chain->S, LANES);
    return expect(chain, scores, stride, n, gold, work, marginals, pairs, chain->S, chain->P);
}

typedef struct {
    int32_t first, after, type;
    float posterior;
} Span;

INLINE int64_t list_spans(const Chain *chain, const float *scores, int64_t stride, int64_t n,
                          float floor, int32_t origin, const Work *work, Span *out, int64_t room, int S, int P) {
    float ending = forward_backward(chain, scores, stride, n, work, S, P);
    const float *emission = work->emission, *alpha = work->alpha, *beta = work->beta;
    float *opening = work->spare, *inside = opening + P, *next = inside + P;
    int64_t count = 0;
    for (int64_t t = 0; t < n && chain->types == S; t++) /* each type is a state, and each span a token */
        for (int type = 0; type < S; type++) {
            float posterior = alpha[t * P + type] * beta[t * P + type];
            if (posterior >= floor && count++ < room)
                out[count - 1] = (Span){origin + t, origin + t + 1, type, posterior < 1 ? posterior : 1};
        }
    for (int64_t first = 0; first < n && chain->types != S; first++) {
        product(alpha + first * P, chain->members + chain->types * P, 1, inside, P);
        if (!(dot(inside, beta + first * P, P) >= floor)) continue;
        if (first) times(alpha + (first - 1) * P, chain->cut, opening, S, P);
        else memcpy(opening, chain->cut + S * P, P * sizeof(float));
        product(opening, emission + first * P, work->scale[first], opening, P);
        for (int type = 0; type < chain->types; type++) {
            /* `inside` is alpha, kept to the paths on which a mention opened at `first` and is still open. */
            product(opening, chain->members + type * P, 1, inside, P);
            for (int64_t t = first; dot(inside, beta + t * P, P) >= floor; t++) {
                float posterior = dot(inside, chain->cut_back + S * P, P) / ending;
                if (t + 1 < n) {
                    times(inside, chain->cut, next, S, P);
                    product(next, emission + (t + 1) * P, work->scale[t + 1], next, P);
                    posterior = dot(next, beta + (t + 1) * P, P);
                }
                if (posterior >= floor && count++ < room)
                    out[count - 1] = (Span){origin + first, origin + t + 1, type, posterior < 1 ? posterior : 1};
                if (t + 1 == n) break;
                times(inside, chain->join, next, S, P);
                product(next, emission + (t + 1) * P, work->scale[t + 1], inside, P);
            }
        }
    }
    return count;
}

/* Lists, as far as there is room, the spans whose posterior reaches `floor`. Returns how many there are. At most
   1/floor open mentions can each hold that much at one token, so the time is linear. */
VECTORISED static int64_t likely_spans(const Chain *chain, const float *scores, int64_t stride, int64_t n,
                                       float floor, int32_t origin, const Work *work, Span *out,
                                       int64_t room) {
#define LIST(S, P) list_spans(chain, scores, stride, n, floor, origin, work, out, room, S, P)
    if (chain->P > LANES) return LIST(chain->S, chain->P);
    return chain->S == 5 ? LIST(5, LANES) : chain->S == 6 ? LIST(6, LANES) : LIST(chain->S, LANES);
#undef LIST
}

/* The best path through S states, from moves[S + 1][S + 1]. `best` is [n][S]. Only the scores are kept on the way
   forward, which vectorises, and each step back looks for the state that gave one. */
VECTORISED static void best_path(const double *restrict moves, const float *scores, int64_t stride, int64_t n, int S,
                                 double *restrict best, int32_t *path) {
    for (int s = 0; s < S; s++) best[s] = moves[S * (S + 1) + s] + scores[s];
    for (int64_t t = 1; t < n; t++) {
        double *restrict now = best + t * S;
        for (int s = 0; s < S; s++) now[s] = -INFINITY;
        for (int from = 0; from < S; from++) {
            const double before = best[(t - 1) * S + from], *restrict move = moves + from * (S + 1);
            for (int s = 0; s < S; s++) now[s] = before + move[s] > now[s] ? before + move[s] : now[s];
        }
        for (int s = 0; s < S; s++) now[s] += scores[t * stride + s];
    }
    for (int64_t t = n - 1, to = S; t >= 0; to = path[t--]) {
        double top = -INFINITY;
        path[t] = 0;
        for (int from = 0; from < S; from++) {
            double offer = best[t * S + from] + moves[from * (S + 1) + to];
            if (offer > top) top = offer, path[t] = from;
        }
    }
}
