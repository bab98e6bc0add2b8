/* Loops over many megabytes of bytes. */
#include "core/simd.h"

VECTORISED static int64_t count_byte(const char *p, int64_t size, char wanted) {
    int64_t total = 0, i = 0;
    for (; i + 192 <= size; i += 192) {
        uint8_t count = 0; /* a byte, so that the loop takes a whole register of them at a time */
        for (int k = 0; k < 192; k++) count += p[i + k] == wanted;
        total += count;
    }
    for (; i < size; i++) total += p[i] == wanted;
    return total;
}

/* Whether <! <? ?> --> or ]]> starts in p[0:size]. Two more bytes must be readable. */
VECTORISED static int holds_markup(const char *p, int64_t size) {
    uint8_t found = 0;
    for (int64_t i = 0; i < size; i++) {
        found |= (p[i] == '<') & ((p[i + 1] == '!') | (p[i + 1] == '?'));
        found |= (p[i + 2] == '>') & ((p[i + 1] == '?') | ((p[i] == p[i + 1]) & ((p[i] == '-') | (p[i] == ']'))));
    }
    return found;
}
