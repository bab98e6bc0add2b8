"""Which layers are merged: those just made, those of a stream, or the newest of several files."""

from collections.abc import Iterator, Mapping, MutableMapping, Sequence
from typing import NamedTuple

from genepipe.core import FOUND, GIVEN, Document, Layer
from genepipe.core.batch import Batch, LayerTable
from genepipe.core.candidates import UNSHOWN, CandidateTable
from genepipe.core.document import UNSHOWN_GENES
from genepipe.core.fields import MALFORMED
from genepipe.errors import DataError, UsageError

DIRECTIONS = ("fwd", "bwd")  # the layers of the forward and the backward taggers


class GivenLayers(NamedTuple):
    """A layer of each document, offered as a `LayerTable` is."""

    texts: list[str]
    places: list[tuple[MutableMapping[str, Layer], str]]  # each document's layers, and a name among them

    def stored(self) -> list[object]:
        from genepipe.formats.stream_layers import as_stored

        return [as_stored(layers)[name] for layers, name in self.places]

    @property
    def candidates(self) -> CandidateTable:
        from genepipe.formats.stream_layers import candidate_table

        try:
            return candidate_table(self.texts, self.stored())
        except MALFORMED as error:
            self.objects()  # tells which document it is
            raise DataError(f"a layer is damaged ({error})") from None

    def repeats(self, other: object) -> bool:
        """Whether the stream holds the same for both, as it does for a network's two directions."""
        return isinstance(other, GivenLayers) and self.stored() == other.stored()

    def objects(self) -> list[Layer]:
        return [layers[name] for layers, name in self.places]


Sources = Mapping[str, LayerTable | GivenLayers]


def candidates(sources: Sources) -> tuple[CandidateTable, set[str]]:
    """And the types that the taggers were asked to show."""
    first, *others = sources.values()
    table = first.candidates
    offered = [
        table,
        *(table if isinstance(own, GivenLayers) and own.repeats(first) else own.candidates for own in others),
    ]
    tables = [own for own in offered if own is not None]
    plain = [own.renamed([name.removeprefix(UNSHOWN) for name in own.type_names]) for own in tables]
    is_joined = len(plain) == 1 and plain[0].type_names == sorted(plain[0].type_names)
    return plain[0] if is_joined else CandidateTable.join(plain), {name for own in tables for name in own.type_names}


def of_taggers(batch: Batch, chosen: Sequence[str] | None = None) -> Sources:
    """The `chosen` layers, by name or as m1, m2, …; or else all that taggers added."""
    if batch.layers:
        return batch.layers
    present = list(batch.records[0].layers)
    added = [name for name in present if name not in (GIVEN, FOUND, UNSHOWN_GENES)]
    if set(added) == set(DIRECTIONS):
        added = list(DIRECTIONS)  # the model's order, whichever stage ran first
    numbered = {f"m{number}": name for number, name in enumerate(added, 1) if f"m{number}" not in present}
    names = {name: numbered.get(name, name) for name in chosen or added or present[-1:] or DIRECTIONS[:1]}
    for document in batch.records:
        if missing := [name for name in names.values() if name not in document.layers]:
            remedy = f"it has {', '.join(document.layers)}" if added else "run tag-fwd or tag-bwd before merge"
            raise DataError(f"document {document.id} has no layer {missing[0]}; {remedy}")
    return {name: GivenLayers(batch.texts, [(d.layers, own) for d in batch.records]) for name, own in names.items()}


def of_files(batch: Batch, chosen: Sequence[str] | None, others: Sequence[tuple[str, Iterator[Document]]]) -> Sources:
    """The layers m1, m2, … for the batch's own file and the `others`, which are read as far as the batch goes."""
    versions = [list(batch.records)]
    for name, rest in others:
        versions.append([])
        for document in batch.records:
            twin = next(rest, None)
            if twin is None or twin.text != document.text:
                raise DataError(f"{name}: document {document.id} is missing or differs; merge needs the same in each")
            versions[-1].append(twin)
    layers = {
        f"m{number}": GivenLayers(batch.texts, [(d.layers or {GIVEN: Layer()}, d.newest) for d in version])
        for number, version in enumerate(versions, 1)
    }
    if unknown := [name for name in chosen or [] if name not in layers]:
        raise UsageError(f"there is no layer {unknown[0]}; the files are {', '.join(layers)}")
    return {name: layers[name] for name in chosen or layers}
