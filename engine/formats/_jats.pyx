"""The loop over the elements of a JATS article, of which a long one has thousands."""

cimport cython

from genepipe.formats.grid import Cell, Grid, span
from genepipe.formats.markup import check_depth, local_name
from genepipe.formats.prose import Prose, plain_text, tidy


@cython.final
cdef class Block:
    """An element that starts a section of its own, and where it lies."""

    cdef str name
    cdef dict meta
    cdef object grid
    cdef object prose  # the running text, once there is any
    cdef bint in_head  # of a table
    cdef list parts, floats  # a figure or table inside a paragraph follows it, so that no sentence is cut

    cdef inline text(self):
        if self.prose is None:
            self.prose = Prose()
        return self.prose

    cdef int flush(self) except -1:
        if self.prose is not None and (text := self.prose.take()) and not text.isspace():
            self.parts.append((self.name, text, self.meta.copy()))
        return 0


@cython.final
cdef class Sections:
    """Gathers an article's `parts`. `blocks` has the name that an element gives to what is in it, or None to keep it."""

    cdef dict blocks
    cdef object floating, skipped
    cdef Py_ssize_t tables
    cdef readonly list parts

    def __init__(self, dict blocks not None, floating, skipped):
        self.blocks, self.floating, self.skipped, self.parts = blocks, floating, skipped, []

    def add(self, element, str name not None, dict meta not None, Py_ssize_t depth):
        self.block(element, "", name, meta, Block(), self.parts, depth)

    cdef int block(self, element, str tag, str name, dict meta, Block outer, list parts, Py_ssize_t depth) except -1:
        cdef Block block = Block.__new__(Block)
        block.name, block.meta, block.grid, block.in_head, block.parts = name, meta, outer.grid, outer.in_head, parts
        if tag == "p":
            block.floats = []
        elif tag == "sec":
            if "heading" not in meta and (title := plain_text(element.find("{*}title"))):
                block.meta = {**meta, "heading": title}
        elif tag == "table" or tag == "array":
            self.tables += 1
            block.grid, block.meta = Grid(self.tables), {key: meta[key] for key in meta if key not in Cell._fields}
        elif tag == "tr" and block.grid is not None:
            block.grid.next_row()
            block.in_head = next(element.iterancestors("{*}thead"), None) is not None
        self.content(element, block, depth)
        block.flush()
        parts += block.floats or ()
        return 0

    cdef int content(self, parent, Block block, Py_ssize_t depth) except -1:
        check_depth(parent, depth)
        if text := parent.text:
            block.text().add(text)
        for child in parent:
            if (tag := child.tag) in self.blocks or (tag := local_name(child)) in self.blocks:
                self.inner(child, tag, block, depth + 1)
            elif tag in self.skipped:
                pass
            elif tag and len(child) and self.holds_block(child):
                self.content(child, block, depth + 1)
            else:
                block.text().add_inline(child, depth + 1)
            if text := child.tail:
                block.text().add(text)
        return 0

    cdef bint holds_block(self, element) except -1:
        for inner in element.iterdescendants():
            if local_name(inner) in self.blocks:
                return True
        return False

    cdef int inner(self, element, str tag, Block outer, Py_ssize_t depth) except -1:
        cdef str name = "caption" if tag == "title" and outer.name == "caption" else self.blocks[tag] or outer.name
        cdef dict meta = outer.meta.copy()
        cdef list parts = outer.parts
        if outer.floats is not None and tag in self.floating:
            outer.text().keep_apart()
            parts = outer.floats
        else:
            outer.flush()
        if outer.grid is not None and (tag == "td" or tag == "th"):
            rows, columns = element.get("rowspan"), element.get("colspan")
            spans = (1, 1) if rows is None and columns is None else (span(rows), span(columns))
            meta.update(outer.grid.add(spans[0], spans[1], outer.in_head or tag == "th"))
        if len(element) or tag in ("sec", "table", "array", "tr"):
            self.block(element, tag, name, meta, outer, parts, depth)
        elif (text := element.text) and not text.isspace():
            parts.append((name, tidy(text), meta))
        return 0
