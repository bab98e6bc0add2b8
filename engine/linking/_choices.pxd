# A choice among options, each a row of features, by a small network and a softmax.

from libc.math cimport logf
from libc.string cimport memcpy, memset

from genepipe.linking._lookup cimport *
from genepipe.nn.products cimport add_sparse_product, exp_nonpositive

cdef enum:
    HIDDEN = 16  # units; the first has no threshold, and carries the linear part
    MOST_OPTIONS = 2 * MOST_CANDIDATES + 1
    WIDEST = 176
    MOST_ORGANISMS = 24  # of a document

cdef struct Choice:
    const float *weights  # (width + 1, HIDDEN), the output layer last
    int width, count
    int label[MOST_OPTIONS]
    float probability[MOST_OPTIONS]
    float features[MOST_OPTIONS * WIDEST]

cdef struct Place:  # of a mention, or of one part of it
    const Reading *reading
    int32_t row, start, end, name
    int32_t beside, nearby  # the organism that is named just before it, and the nearest in its sentence; or −1

cdef struct Name:  # a distinct name of a document
    const Reading *reading
    int32_t place                # its first, or −1 for a long form that is no mention
    int32_t short, long          # the other form, or −1
    int32_t kin                  # the first name with the same meaning
    bint is_tagged, is_family
    Candidate meaning
    float certainty              # 0 if it has no meaning
    int32_t concept              # wherever no organism is named nearby
    float member_certainty       # −1 until that is chosen
    uint32_t beside              # bits for organisms
    uint16_t near[MOST_ORGANISMS]  # its mentions in a sentence with each organism
    int32_t mentions
    int32_t meanings             # whole matches that the document's organisms allow


cdef inline float damped(float count) noexcept nogil:
    return logf(1 + count) if count else 0


cdef inline float *add_option(Choice *choice, int label) noexcept nogil:
    cdef float *row = choice.features + choice.count * choice.width
    memset(row, 0, choice.width * sizeof(float))
    choice.label[choice.count] = label
    choice.count += 1
    return row


cdef inline void weigh(Choice *choice) noexcept nogil:
    """Set the probabilities."""
    cdef int i, h
    cdef float top = -1e30, total = 0
    cdef float hidden[MOST_OPTIONS][HIDDEN]
    memset(hidden, 0, choice.count * sizeof(hidden[0]))
    add_sparse_product(hidden[0], choice.features, choice.weights, choice.count, choice.width, HIDDEN)
    for i in range(choice.count):
        choice.probability[i] = hidden[i][0]
        for h in range(1, HIDDEN):
            choice.probability[i] += choice.weights[choice.width * HIDDEN + h] * max(hidden[i][h], <float> 0)
        top = max(top, choice.probability[i])
    for i in range(choice.count):
        choice.probability[i] = exp_nonpositive(choice.probability[i] - top)
        total += choice.probability[i]
    for i in range(choice.count):
        choice.probability[i] /= total


cdef inline int likeliest(const Choice *choice) noexcept nogil:
    """Among the options whose label is not negative. It is −1 if there is none, or if the best two are as likely."""
    cdef int i, best = -1
    cdef float second = 0
    for i in range(choice.count):
        if choice.label[i] >= 0:
            if best < 0 or choice.probability[i] > choice.probability[best]:
                second, best = choice.probability[best] if best >= 0 else 0, i
            else:
                second = max(second, choice.probability[i])
    return best if best >= 0 and choice.probability[best] > 1.001 * second else -1


cdef inline int record(list trace, str stage, Py_ssize_t subject, const Choice *choice) except -1:
    """For training and for `lookup`."""
    trace.append((
        stage,
        subject,
        [choice.label[i] for i in range(choice.count)],
        (<const char *> choice.features)[:choice.count * choice.width * sizeof(float)],
        [choice.probability[i] for i in range(choice.count)],
    ))
    return 0
