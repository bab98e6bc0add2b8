# A choice among options, each a row of features, by a small network and a softmax.

cdef enum:
    WIDTH = 72   # features of an option, at most
    HIDDEN = 16  # units; the first has no threshold, and carries the linear part
    MOST_OPTIONS = 64

FEATURE_WIDTH, HIDDEN_UNITS = WIDTH, HIDDEN

cdef struct Choice:
    int count
    int label[MOST_OPTIONS]
    float probability[MOST_OPTIONS]
    float features[MOST_OPTIONS][WIDTH]


cdef inline float *add_option(Choice *choice, int label) noexcept:
    cdef float *row = choice.features[choice.count]
    memset(row, 0, WIDTH * sizeof(float))
    choice.label[choice.count] = label
    choice.count += 1
    return row


cdef int choose(Choice *choice, const float *weights) noexcept:
    """Set the probabilities and return the best option. `weights` is (WIDTH + 1, HIDDEN), the output layer last."""
    cdef int i, h, best = 0
    cdef float top, total = 0
    cdef float hidden[MOST_OPTIONS][HIDDEN]
    memset(hidden, 0, choice.count * sizeof(hidden[0]))
    add_product(hidden[0], choice.features[0], weights, choice.count, WIDTH, HIDDEN)  # HIDDEN is one panel
    for i in range(choice.count):
        choice.probability[i] = hidden[i][0]
        for h in range(1, HIDDEN):
            choice.probability[i] += weights[WIDTH * HIDDEN + h] * max(hidden[i][h], <float> 0)
        if choice.probability[i] > choice.probability[best]:
            best = i
    top = choice.probability[best]
    for i in range(choice.count):
        choice.probability[i] = exp_nonpositive(choice.probability[i] - top)
        total += choice.probability[i]
    for i in range(choice.count):
        choice.probability[i] /= total
    return best


cdef tuple snapshot(Choice *choice):
    """The options' labels, features and probabilities, for training."""
    return (
        [choice.label[i] for i in range(choice.count)],
        np.array(<float[:choice.count, :WIDTH]> &choice.features[0][0]),
        [choice.probability[i] for i in range(choice.count)],
    )
