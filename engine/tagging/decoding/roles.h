/* Span posteriors of a BIOES chain without transition weights, with a lane for each type. Needs lattice.h.
   Before a token, `closed` is the weight of the paths with no open mention, and `open[k]` of those inside one of k. */

#define ROLE_RANGE 25.0f /* scores are kept within this, so that no weight leaves the range of a float */
enum { BEGIN, INSIDE, END, SINGLE };

INLINE void weigh_lanes(const float *scores, int types, float *weights) {
    floats score = SELECT(AT(scores) < ROLE_RANGE, AT(scores), SPLAT(ROLE_RANGE));
    ints is_type = (ints){0, 1, 2, 3, 4, 5, 6, 7} < types;
    AT(weights) = SELECT((score > -ROLE_RANGE) & is_type, score, SPLAT(-ROLE_RANGE));
    exp_lanes(weights);
}

/* Most runs are of one token, which needs only a softmax. */
INLINE int64_t list_singles(const float *scores, int types, int P, float floor, int32_t origin, float *weights, Span *out,
                            int64_t room) {
    floats total = {0};
    for (int j = 0; j < P; j += LANES) weigh_lanes(scores + SINGLE * P + j, types - j, weights + j), total += AT(weights + j);
    float scale = 1 / (1 + lane_sum(total));
    int64_t count = 0;
    for (int j = 0; j < P; j += LANES) {
        ints reach = AT(weights + j) * scale >= floor;
        for (uint32_t bits = lane_bits(&reach); bits; bits &= bits - 1) {
            int type = j + __builtin_ctz(bits);
            if (count++ < room) out[count - 1] = (Span){origin, origin + 1, type, weights[type] * scale < 1 ? weights[type] * scale : 1};
        }
    }
    return count;
}

/* `scores` is [n][4][P]. The result is that of `likely_spans`. */
INLINE int64_t list_by_role(const float *scores, int64_t stride, int64_t n, int types, int P, float floor,
                            int32_t origin, float *work, Span *out, int64_t room) {
    float *weights = work, *finishing = weights + n * 4 * P; /* [n + 1][P] from inside a mention to the end */
    float *closed = finishing + (n + 1) * P, *scale = closed + n + 1, *ending = scale + n + 1;
    if (n == 1) return list_singles(scores, types, P, floor, origin, work, out, room);
#define ROLE(t, role) (weights + ((t) * 4 + (role)) * P)
    for (int64_t t = 0; t < n; t++)
        for (int j = 0; j < 4 * P; j += LANES) weigh_lanes(scores + t * stride + j, types - j % P, ROLE(t, 0) + j);
    float *open = finishing;
    memset(open, 0, P * sizeof(float));
    closed[0] = 1;
    for (int64_t t = 0; t < n; t++) {
        floats closing = {0}, inside = {0};
        for (int j = 0; j < P; j += LANES) {
            closing += closed[t] * AT(ROLE(t, SINGLE) + j) + AT(open + j) * AT(ROLE(t, END) + j);
            inside += AT(open + j) = closed[t] * AT(ROLE(t, BEGIN) + j) + AT(open + j) * AT(ROLE(t, INSIDE) + j);
        }
        float total = closed[t] + lane_sum(closing + inside);
        scale[t] = 1, closed[t + 1] = closed[t] + lane_sum(closing);
        if (__builtin_expect(!(total > 0.01f && total < 100), 0)) { /* so that most tokens need not wait for a division */
            scale[t] = 1 / total, closed[t + 1] *= scale[t];
            for (int j = 0; j < P; j += LANES) AT(open + j) *= scale[t];
        }
        for (int j = 0; j < P; j += LANES) AT(open + j) += 1e-25f;
    }
    memset(finishing + n * P, 0, P * sizeof(float));
    ending[n] = 1 / closed[n];
    for (int64_t t = n - 1; t >= 0; t--) {
        floats opening = {0};
        for (int j = 0; j < P; j += LANES) {
            floats later = AT(finishing + (t + 1) * P + j) * scale[t];
            float done = ending[t + 1] * scale[t];
            opening += AT(ROLE(t, SINGLE) + j) * done + AT(ROLE(t, BEGIN) + j) * later;
            AT(finishing + t * P + j) = AT(ROLE(t, END) + j) * done + AT(ROLE(t, INSIDE) + j) * later;
        }
        ending[t] = ending[t + 1] * scale[t] + lane_sum(opening);
    }
    int64_t count = 0;
    for (int64_t first = 0; first < n; first++) {
        float before = closed[first] * scale[first];
        if (!(closed[first] * ending[first] - before * ending[first + 1] >= floor / 2)) continue; /* nothing opens */
        for (int j = 0; j < P; j += LANES) { /* the types side by side, so that spans come in order of end */
            floats posterior = before * AT(ROLE(first, SINGLE) + j) * ending[first + 1], mass = before * AT(ROLE(first, BEGIN) + j);
            for (int64_t t = first + 1;; t++) {
                ints reach = posterior >= floor, going = mass * AT(finishing + t * P + j) >= floor;
                for (uint32_t bits = lane_bits(&reach); bits; bits &= bits - 1) {
                    int lane = __builtin_ctz(bits);
                    if (j + lane < types && count++ < room)
                        out[count - 1] = (Span){origin + first, origin + t, j + lane, posterior[lane] < 1 ? posterior[lane] : 1};
                }
                if (!lane_bits(&going)) break;
                posterior = mass * scale[t] * AT(ROLE(t, END) + j) * ending[t + 1];
                mass *= scale[t] * AT(ROLE(t, INSIDE) + j);
            }
        }
    }
#undef ROLE
    return count;
}

/* A span's posterior is at most exp(its score), since O in its place scores 0. So a token is taken for O if the best
   span over it scores less than `least`. That parts the sentence into a few short runs. */
INLINE void mark_possible(const float *scores, int64_t stride, int64_t n, int types, int P, float least, float *ending,
                          uint8_t *possible) {
#define SCORE(role) AT(scores + t * stride + (role) * P + j)
#define LARGER(a, b) ({ floats x = a, y = b; for (int l = 0; l < LANES; l++) x[l] = x[l] > y[l] ? x[l] : y[l]; x; })
    memset(possible, 0, n + 1);
    for (int j = 0; j < P; j += LANES) {
        floats best = SPLAT(-1e30f), open = best;
        for (int64_t t = n - 1; t >= 0; t--) AT(ending + t * LANES) = best, best = LARGER(SCORE(END), SCORE(INSIDE) + best);
        floats bar = SELECT(((ints){0, 1, 2, 3, 4, 5, 6, 7} < types - j), SPLAT(least), SPLAT(1e30f));
        for (int64_t t = 0; t < n; t++) {
            floats closed = open + SCORE(END);
            open = LARGER(SCORE(BEGIN), open + SCORE(INSIDE));
            ints reaches = (SCORE(SINGLE) > bar) | (closed > bar) | (open + AT(ending + t * LANES) > bar);
            possible[t] |= lane_bits(&reaches) != 0;
        }
    }
#undef SCORE
#undef LARGER
}

INLINE int64_t list_in_runs(const float *scores, int64_t stride, int64_t n, int types, int P, float floor, float least,
                            int32_t origin, float *work, Span *out, int64_t room) {
    uint8_t *possible = (uint8_t *)(work + (n + 1) * (5 * P + 3));
    const uint8_t *run = possible;
    int64_t count = 0;
    mark_possible(scores, stride, n, types, P, least, work, possible);
    while ((run = memchr(run, 1, possible + n - run))) {
        int64_t first = run - possible, size = strlen((const char *)run);
        count += list_by_role(scores + first * stride, stride, size, types, P, floor, origin + first, work,
                              out + (count < room ? count : 0), room - count);
        run += size;
    }
    return count;
}

/* `work` has room for (n + 1) · (5 P + 4) floats. */
VECTORISED static int64_t spans_by_role(const float *scores, int64_t stride, int64_t n, int types, int P, float floor,
                                        float least, int32_t origin, float *work, Span *out, int64_t room) {
    if (P == LANES) return list_in_runs(scores, stride, n, types, LANES, floor, least, origin, work, out, room);
    return list_in_runs(scores, stride, n, types, P, floor, least, origin, work, out, room);
}
