"""`bioc-xml`: a BioC collection, read and written one document at a time."""

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from genepipe.core import Document
from genepipe.formats._characters import is_tame
from genepipe.formats.bioc_reading import Node, to_document
from genepipe.formats.bioc_writing import CollectionWriter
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
_CHILDREN = {name: [(child, f"{child}s") for child in children] for name, (_, children) in _SHAPES.items()}
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "\n": "&#10;", "\t": "&#9;"}
_IN_ATTRIBUTES = "".join(_ENTITIES)
_OBEYED = re.compile("[\r\x7f-\x9f]")  # by a parser or a terminal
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


def _escaped(value: Any, special: str = "&<>") -> str:
    """XML cannot hold most control characters. A space in the place of each keeps the offsets."""
    text = (
        value if isinstance(value, str) else str(value) if type(value) is int else json.dumps(value, ensure_ascii=False)
    )
    for character in special:
        if character in text:
            text = text.replace(character, _ENTITIES[character])
    return text if is_tame(text) else _OBEYED.sub(lambda control: f"&#{ord(control[0])};", _NOT_XML.sub(" ", text))


@lru_cache(1024)
def _infon_tag(key: str) -> str:
    return f'<infon key="{_escaped(key, _IN_ATTRIBUTES)}">'


def _content(name: str, node: Node, indent: str) -> str:
    pieces = []
    for child, plural in _CHILDREN[name]:
        if child == "infon":
            for key, value in (node.get(plural) or {}).items():
                pieces.append(f"{indent}{_infon_tag(key)}{_escaped(value)}</infon>\n")
        elif child in _SHAPES:
            for item in node.get(plural) or ():
                pieces.append(item if type(item) is _Written else _element(child, item, indent))
        elif child != "text" or not node.get("sentences"):
            pieces.append(f"{indent}<{child}>{_escaped(node.get(child, ''))}</{child}>\n")
    return "".join(pieces)


def _element(name: str, node: Node, indent: str) -> str:
    tag = name
    for key in _SHAPES[name][0]:
        tag += f' {key}="{_escaped(node[key], _IN_ATTRIBUTES)}"' if key in node else ""
    content = _content(name, node, indent + "  ")
    return f"{indent}<{tag}>\n{content}{indent}</{name}>\n" if content else f"{indent}<{tag}/>\n"


class _Written(str):
    __slots__ = ()


class Writer(CollectionWriter):
    between, between_documents = "", b""

    def header(self) -> bytes:
        return b'<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE collection SYSTEM "BioC.dtd">\n<collection>\n'

    def serialized(self, name: str, node: Node) -> str:
        return _element(name, node, "    " * (name == "annotation"))

    def escaped(self, text: str) -> str:
        return _escaped(text)

    def raw(self, written: str) -> str:
        return _Written(written)

    def opening(self, collection: Node) -> str:
        return _content("collection", collection, "")

    def footer(self) -> bytes:
        return super().footer() + b"</collection>\n"
