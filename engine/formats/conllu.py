"""`conllu` as output: the ten columns of Universal Dependencies, with mentions and offsets in MISC."""

import copy
import re
import unicodedata
from collections.abc import Iterator

from genepipe.core import Document
from genepipe.core.batch import tokenize
from genepipe.core.labels import iob2_labels, token_spans
from genepipe.formats.conll_plain import CONLLU_COLUMNS
from genepipe.formats.limits import MAX_LINES
from genepipe.formats.writer import DocumentWriter, flat

_OURS = ("NER=", "Ids=", "TokenRange=")
_NO_SPACE = "SpaceAfter=No"


def _field(text: str) -> str:
    return " ".join(flat(text).split()) or "_"


def _word(text: str) -> str:
    return re.sub(r"[ |/]", "_", _field(text))


def _rows(document: Document) -> Iterator[list[list[str]]]:
    """Each sentence's rows, without their numbers. The input's own words stay whole, since HEAD counts them."""
    tokens = document.tokens
    assert tokens is not None
    words = tokens if document.words is None else document.words
    firsts = tokens[:, 0].searchsorted(words[:, 0]).tolist()
    names = ["pos" if name == "xpos" and name not in document.columns else name for name in CONLLU_COLUMNS]
    columns = [document.columns[name].cells() if name in document.columns else None for name in names]
    has_columns, bare = any(columns), ["_"] * (len(names) - 1)
    labels, spans = iob2_labels(words, document.mentions), words.tolist()
    ids = {first: m.ids for m in reversed(document.mentions) for first, _, _ in token_spans(words, [m])}

    def row(n: int) -> list[str]:
        start, end = spans[n]
        is_joined = n + 1 < len(spans) and spans[n + 1][0] == end
        if not has_columns and labels[n] == "O":  # nearly all
            return [
                _field(document.text[start:end]),
                *bare,
                f"{_NO_SPACE + '|' if is_joined else ''}TokenRange={start}:{end}",
            ]
        *fields, came = (_field(column[firsts[n]]) if column else "_" for column in columns)
        misc = [item for item in came.split("|") if item != "_" and not item.startswith(_OURS)]
        misc += [f"NER={_word(labels[n])}"] if labels[n] != "O" else []
        misc += [f"Ids={','.join(map(_word, ids[n]))}"] if labels[n][0] == "B" and ids[n] else []
        misc += [_NO_SPACE] * is_joined
        return [_field(document.text[start:end]), *fields, "|".join([*misc, f"TokenRange={start}:{end}"])]

    for first, after in document.sentence_ranges(words):
        for part in range(first, after, MAX_LINES):
            yield [row(n) for n in range(part, min(part + MAX_LINES, after))]


class Writer(DocumentWriter):
    def format(self, document: Document) -> str:
        if document.tokens is None:
            tokenize([document := copy.copy(document)])
        lines = [f"# newdoc id = {_field(document.id)}"]
        for number, rows in enumerate(_rows(document), 1):
            text = "".join(row[0] + ("" if _NO_SPACE in row[-1] else " ") for row in rows)
            lines += [f"# sent_id = {_word(document.id)}-{number}", f"# text = {text.rstrip()}"]
            lines += [*("\t".join([str(n), *row]) for n, row in enumerate(rows, 1)), ""]
        return unicodedata.normalize("NFC", "\n".join(lines) + "\n") if len(lines) > 1 else ""
