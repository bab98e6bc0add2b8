"""`nlp.add_pipe("genepipe")`. An entry point makes every spaCy program import this, so the engine loads only on use."""

# Annotations are not postponed: some releases of spaCy check a component's arguments against them.
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise, tee
from typing import Any, cast

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.util import filter_spans

import genepipe

_INHERITED = ("TAG", "POS", "MORPH")
_NO_SENTENCE_START = 2**64 - 1  # −1, as spaCy's attributes spell it

Span.set_extension("genepipe", default=None, force=True)


class Component:
    """Sets `doc.ents` and a span group. The options are those of `Tagger`."""

    def __init__(
        self,
        nlp: Language,
        name: str,
        spans_key: str = "genepipe",
        model: str = "gene",
        threshold: float | None = None,
        link: bool | None = None,
        species: str | None = None,
        index: str | list[str] | None = None,
        types: str | list[str] | None = None,
        id_threshold: float | None = None,
    ) -> None:
        self.spans_key = spans_key
        self.tagger = genepipe.Tagger(model, threshold, link, species, index, types, id_threshold)

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int | None = None) -> Iterator[Doc]:
        """`batch_size` is unused: the tagger measures its batches in characters."""
        docs, ahead = tee(docs)
        for doc, tagged in zip(docs, self.tagger.pipe(doc.text for doc in ahead), strict=True):
            self._annotate(doc, tagged)
            yield doc

    def _annotate(self, doc: Doc, tagged: "genepipe.Document") -> None:
        from genepipe.formats.jsonl import mention_records, plain

        _split_tokens(doc, tagged.mentions)
        spans = []
        for mention, record in zip(tagged.mentions, plain(mention_records(tagged.mentions)), strict=True):
            spans.append(_span(doc, mention.start, mention.end, mention.type, ",".join(mention.ids)))
            spans[-1]._.genepipe = record
        doc.spans[self.spans_key] = spans
        taken = {token for span in spans for token in range(span.start, span.end)}
        doc.set_ents([*filter_spans(spans), *(e for e in doc.ents if taken.isdisjoint(range(e.start, e.end)))])


def _span(doc: Doc, start: int, end: int, label: str, kb_id: str, id: str = "") -> Span:
    # "expand" serves a mention that begins or ends in the space after a token, where no cut can be made.
    return cast(Span, doc.char_span(start, end, label, kb_id, alignment_mode="expand", span_id=id))


def _split_tokens(doc: Doc, mentions: "Sequence[genepipe.Mention]") -> None:
    """Cut each token in which a mention begins or ends, as `BRAFV600E` into `BRAF` and `V600E`."""
    starts = doc.to_array("IDX").tolist()
    cuts = defaultdict(list)
    for edge in sorted({edge for mention in mentions for edge in (mention.start, mention.end)}):
        token = doc[bisect(starts, edge) - 1]
        if 0 < edge - token.idx < len(token):
            cuts[token.i].append(edge - token.idx)
    if not cuts:
        return
    # Other components' spans count tokens, and spaCy does not move them.
    groups = [
        (group, [(s.start_char, s.end_char, s.label_, s.kb_id_, s.id_) for s in group]) for group in doc.spans.values()
    ]
    rows = doc.to_array(["SENT_START", *_INHERITED])
    with doc.retokenize() as retokenizer:
        for place, inside in cuts.items():
            token, more = doc[place], len(inside)
            opens, *inherited = rows[place].tolist()
            attrs: dict[Any, Any] = {
                name: [value] * (1 + more) for name, value in zip(_INHERITED, inherited, strict=True)
            }
            attrs["SENT_START"] = [opens] + [_NO_SENTENCE_START] * more
            attrs["DEP"] = [token.dep_] + [token.dep_ and "dep"] * more
            heads: list[Any] = [(token.head, 0)] + [(token, 0 if token.dep else piece + 1) for piece in range(more)]
            pieces = [token.text[start:end] for start, end in pairwise([0, *inside, None])]
            retokenizer.split(token, pieces, heads, attrs)
    for group, spans in groups:
        for place, span in enumerate(spans):
            group[place] = _span(doc, *span)


Language.factory(
    "genepipe",
    assigns=["doc.ents", "doc.spans", "token.ent_iob", "token.ent_type", "token.ent_kb_id"],
    retokenizes=True,
    func=Component,
)
