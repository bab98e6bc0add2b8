"""`bioc-xml`: a BioC collection, read and written one document at a time."""

import json
import re
from collections.abc import Iterator
from typing import Any

from lxml import etree

from genepipe.core import Document
from genepipe.formats.bioc_reading import Node, to_document
from genepipe.formats.bioc_writing import CollectionWriter, from_document
from genepipe.formats.markup import Element, check_depth, documents, exact_text, local_name
from genepipe.formats.source import Source

_VALUES = ("source", "date", "key", "id", "offset", "text")
_LISTS = ("passage", "sentence", "annotation", "relation", "location", "node")
# Each element's attributes, and then its children in the order of BioC.dtd.
_SHAPES = {
    "collection": ((), ("source", "date", "key", "infon")),
    "document": ((), ("id", "infon", "passage", "annotation", "relation")),
    "passage": ((), ("infon", "offset", "text", "annotation", "sentence", "relation")),
    "sentence": ((), ("infon", "offset", "text", "annotation", "relation")),
    "annotation": (("id",), ("infon", "location", "text")),
    "relation": (("id",), ("infon", "node")),
    "location": (("offset", "length"), ()),
    "node": (("refid", "role"), ()),
}
_NOT_XML = re.compile("[\0-\x08\v\f\x0e-\x1f\ufffe\uffff]")


def read(source: Source) -> Iterator[Document]:
    collection: Node = {}

    def build(element: Element) -> Iterator[Document]:
        if not collection:
            collection.update(_node(list(element.itersiblings(preceding=True))[::-1]))
        line: Any = element.sourceline
        yield to_document(source, {"passages": [], **_node(element)}, collection, line)

    return documents(source, "bioc-xml", ["document"], build)


def _node(children: Element | list[Element], depth: int = 0) -> Node:
    node: Node = {"infons": {}}
    for child in children:
        name = local_name(child)
        if name == "infon":
            node["infons"][child.get("key", "")] = exact_text(child)
        elif name in _VALUES:
            node[name] = exact_text(child)
        elif name in _LISTS:
            check_depth(child, depth)
            item: Node = {str(key): value for key, value in child.items()}
            if name == "relation":
                item |= {"nodes": [], **_node(child, depth + 1)}
            elif name == "node":
                item.setdefault("role", "")
            elif name != "location":
                item |= _node(child, depth + 1)
            node.setdefault(f"{name}s", []).append(item)
    return node


def _string(value: Any) -> str:
    """XML cannot hold most control characters. A space in the place of each keeps the offsets."""
    return _NOT_XML.sub(" ", value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))


def _fill(element: Element, node: Node) -> Element:
    attributes, children = _SHAPES[element.tag]
    for key in attributes:
        if key in node:
            element.set(key, _string(node[key]))
    for name in children:
        if name == "infon":
            for key, value in (node.get("infons") or {}).items():
                etree.SubElement(element, name, key=_string(key)).text = _string(value)
        elif name in _LISTS:
            for item in node.get(f"{name}s") or ():
                _fill(etree.SubElement(element, name), item)
        elif name != "text" or not node.get("sentences"):
            etree.SubElement(element, name).text = _string(node.get(name, ""))
    return element


def _serialized(element: Element) -> str:
    written = etree.tostring(element, encoding="unicode", pretty_print=True)
    return re.sub("[\x7f-\x9f]", lambda control: f"&#{ord(control[0])};", written)  # a terminal would obey them


class Writer(CollectionWriter):
    def header(self) -> bytes:
        return b'<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE collection SYSTEM "BioC.dtd">\n<collection>\n'

    def format(self, document: Document) -> str:
        return self._opening(document) + _serialized(_fill(etree.Element("document"), from_document(document)))

    def footer(self) -> bytes:
        return f"{self._opening(None)}</collection>\n".encode()

    def _opening(self, document: Document | None) -> str:
        fields = self.collection(document)
        return "".join(map(_serialized, _fill(etree.Element("collection"), fields))) if fields else ""
