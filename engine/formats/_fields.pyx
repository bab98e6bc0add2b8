"""Work on the bytes of XML that spares the parser a tree. It takes only the plainest XML, and declines the rest."""

cimport cython
from cpython.unicode cimport PyUnicode_DecodeUTF8
from libc.string cimport memchr, memcmp

from genepipe.core.output cimport append

cdef extern from "core/scanning.h":
    Py_ssize_t count_byte(const char *p, Py_ssize_t size, char wanted)
    bint holds_markup(const char *p, Py_ssize_t size)

cdef enum:
    MAX_DEPTH = 32

cdef struct Span:
    const char *start
    Py_ssize_t size


@cython.final
cdef class Node:
    """An element on the way to a field. If it is one, it has a key."""

    cdef bytes name
    cdef public str key
    cdef public tuple attributes
    cdef public bint has_text
    cdef list children

    def __init__(self, bytes name not None, children=()):
        self.name, self.attributes, self.children = name, (), [Node(child.encode()) for child in children]

    def child(self, bytes name not None):
        if self.find(Span(name, len(name))) is None:
            self.children.append(Node(name))
        return self.find(Span(name, len(name)))

    cdef Node find(self, Span name):
        for child in self.children:
            if equals(name, (<Node> child).name):
                return child
        return None


cdef inline bint equals(Span span, bytes other) noexcept:
    return span.size == len(other) and not memcmp(span.start, <const char *> other, span.size)


cdef bytes NAME_BYTES = bytes([chr(code).isalnum() or chr(code) in "-.:_" for code in range(128)]) + bytes(128)
cdef const char *IN_NAME = NAME_BYTES


cdef inline bint in_name(unsigned char c) noexcept:
    return IN_NAME[c]


cdef inline bint is_plain(Span text) noexcept:
    """No markup, entity or white space that would have to be changed."""
    cdef const unsigned char *p = <const unsigned char *> text.start
    cdef unsigned char odd = text.size > 0 and p[text.size - 1] == 32
    cdef Py_ssize_t i
    for i in range(text.size):  # p[-1] is the `>` or quote before it
        odd |= (p[i] < 32) | (p[i] == 38) | (p[i] == 60) | ((p[i] == 32) & ((p[i - 1] == 32) | (i == 0)))
    return not odd


def lines(bytes data not None, Py_ssize_t start, Py_ssize_t end):
    return count_byte(<const char *> data + max(start, 0), min(end, len(data)) - max(start, 0), 10)


def tags(bytes data not None):
    return count_byte(data, len(data), 60)


def has_only_tags(bytes data not None, Py_ssize_t start, Py_ssize_t end):
    """Whether no comment, CDATA or instruction starts or ends here."""
    return not holds_markup(<const char *> data + max(start, 0), min(end, len(data)) - max(start, 0) - 1)


def scan(bytes data not None, Py_ssize_t at, Node top not None, text_of):
    """The element at `at`: where it ends, and for each key a list of [text, *attributes]. None if the data ends first.

    `text_of` is asked about content that is not plain. A ValueError declines the record.
    """
    cdef const char *first = data
    cdef const char *end = first + len(data)  # where Python keeps a NUL, which stops each loop
    cdef const char *p = first + min(max(at, 0), len(data))
    cdef const char *content = NULL
    cdef const char *tag
    cdef Span names[MAX_DEPTH]
    cdef Span name
    cdef Py_ssize_t depth = 0
    cdef list path = [top], row = None  # the nodes of the open elements, as far as they have any
    cdef dict fields = {}
    cdef Node node
    while True:
        tag = <const char *> memchr(p, 60, end - p)
        if not tag:
            return None
        p = name.start = tag + 1 + (tag[1] == 47)
        if tag[1] == 47:
            if not depth or end - p <= names[depth - 1].size:
                return None
            p += names[depth - 1].size
            if p[0] != 62 or memcmp(name.start, names[depth - 1].start, names[depth - 1].size):
                return decline(tag, end)
        else:
            while in_name(p[0]):
                p += 1
            name.size = p - name.start
            if not name.size or depth == MAX_DEPTH:
                return decline(tag, end)
            node = (<Node> path[depth]).find(name) if len(path) == depth + 1 else None
            names[depth], depth = name, depth + 1
            if node is not None:
                path.append(node)
                if node.key is not None:
                    row = [""] + [None] * len(node.attributes)
                    fields.setdefault(node.key, []).append(row)
            if p[0] != 62:
                p = past_attributes(p, end, node, row)
                if p[0] != 62 and (p[0] != 47 or p[1] != 62):
                    return decline(p, end)
            if node is not None:
                content = p + 1
            if p[0] == 62:
                continue
            p, tag = p + 1, content  # it is empty
        if len(path) == depth + 1:
            node = path.pop()
            if node.has_text:
                name = Span(content, tag - content)
                row[0] = PyUnicode_DecodeUTF8(content, name.size, NULL) if is_plain(name) else text_of(content[:name.size])
        depth -= 1
        if not depth:
            return p + 1 - first, fields


cdef decline(const char *p, const char *end):
    if memchr(p, 62, end - p):  # otherwise the tag is only cut short
        raise ValueError("a comment, an instruction, a deep tree, or a tag that is unusual or wrong")


cdef const char *past_attributes(const char *p, const char *end, Node node, list row) except NULL:
    cdef Span name, value
    cdef Py_ssize_t k
    while p[0] == 32:
        p = name.start = p + 1
        while in_name(p[0]):
            p += 1
        name.size = p - name.start
        if not name.size or p[0] != 61 or p[1] != 34:
            break
        value.start = p + 2
        p = <const char *> memchr(value.start, 34, end - value.start)
        if not p:
            return end
        value.size, p = p - value.start, p + 1
        for k in range(0 if node is None else len(node.attributes)):
            if equals(name, node.attributes[k]):
                if not is_plain(value):
                    raise ValueError("an attribute needs decoding")
                row[k + 1] = PyUnicode_DecodeUTF8(value.start, value.size, NULL)
    return p


def thinned(bytes data not None, Node emptied not None, Node unwrapped not None):
    """With no content in the children of `emptied`, and no tags around the bare text of those of `unwrapped`, nor around
    an <xref> that cannot change the words beside it. Lines keep their numbers. None if a comment or CDATA does not end.
    """
    cdef const char *first = data
    cdef const char *end = first + len(data)
    cdef const char *done = first
    cdef const char *p = first
    cdef const char *tag
    cdef const char *after
    cdef Span name, text
    cdef bint is_link
    cdef Py_ssize_t raised = 0, closing
    cdef bytearray out = bytearray()
    cdef Node nothing = Node(b"")
    while True:
        tag = <const char *> memchr(p, 60, end - p)
        if not tag:
            append(out, done, end - done)
            return bytes(out)
        p = tag + 1
        if p[0] == 33 and (p[1] == 45 or p[1] == 91) or p[0] == 63:
            closing = data.find(b"?>" if p[0] == 63 else b"-->" if p[1] == 45 else b"]]>", p - first)
            if closing < 0:
                return None
            p = first + closing
            continue
        if p[0] == 47:
            raised -= raised and end - p > 4 and not memcmp(p, b"/sup>", 5)
            continue
        while in_name(p[0]):
            p += 1
        name = Span(tag + 1, p - tag - 1)
        is_link, raised = equals(name, b"xref"), raised + equals(name, b"sup")
        if not is_link and emptied.find(name) is not None:
            try:
                closing = scan(data, tag - first, nothing, None)[0]
            except (ValueError, TypeError):  # declined, or cut short
                continue
            append(out, done, p - done)
            out += b"\n" * lines(data, tag - first, closing) + b"/>"
            p = done = first + closing
        elif not raised and tag > first if is_link else unwrapped.find(name) is not None:
            p = past_attributes(p, end, None, None)
            after = <const char *> memchr(p, 60, end - p)
            if p[0] != 62 or not after or end - after < name.size + 3 or memchr(tag, 10, p - tag):
                continue
            text = Span(p + 1, after - p - 1)
            if after[1] != 47 or memcmp(after + 2, name.start, name.size) or after[name.size + 2] != 62:
                continue
            after += name.size + 3
            if not is_link or stands_apart((tag - 1)[0], text, after[0]):
                append(out, done, tag - done)
                append(out, text.start, text.size)
                p = done = after


cdef bint stands_apart(char before, Span text, char after) noexcept:
    """After a space, only a reference with a word in it: a number could be a citation's mark."""
    cdef Py_ssize_t i
    cdef bint has_word = False
    for i in range(1, text.size):
        has_word |= 97 <= text.start[i - 1] | 32 <= 122 and 97 <= text.start[i] <= 122
    return after in b" )],;.:" and (before in b"([," or before == 32 and has_word and not memchr(text.start, 38, text.size))
