"""The loops of `Tree` that every parsed sentence goes through."""


def spelled(tree, escape):
    cdef list pieces = [], pending = [tree]
    while pending:
        node = pending.pop()
        if node is None:
            pieces.append(")")
        elif children := node.children:
            pieces += (" (", node.label)
            pending.append(None)
            pending += reversed(children)
        else:
            word = <str?> node.word
            pieces += (" (", node.label, " ", word if word.isalnum() else escape(word), ")")
    return "".join(pieces)[1:]


def nested(make, list leaves, list brackets):
    """The nodes below the root."""
    cdef list nodes = [], starts = []
    cdef Py_ssize_t start, end, first, placed = 0
    for end, start, _, label in sorted([(own[1], -own[0], n, own[2]) for n, own in enumerate(brackets)]):
        nodes += leaves[placed:end]
        starts += range(placed, end)
        placed, first = end, len(starts) - 1
        while first > 0 and starts[first] > -start:
            first -= 1
        nodes[max(first, 0):] = [make(label, nodes[max(first, 0):])]
        del starts[first + 1:]
    return nodes + leaves[placed:]
