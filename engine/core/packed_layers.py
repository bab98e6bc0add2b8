"""A document's layers as they came in a stream, unpacked only when read."""

from collections.abc import Callable, Iterator, Mapping, MutableMapping
from typing import Any

from genepipe.core.document import Layer
from genepipe.core.fields import MALFORMED, Fields, layer_fields, layer_from
from genepipe.errors import DataError


class PackedLayers(MutableMapping[str, Layer]):
    """A stage pays nothing for the layers that it only passes on. Each encoding has a packed form of its own."""

    __slots__ = ("_parse", "_place", "_text", "stored")

    def __init__(self, stored: dict[str, Any], parse: Callable[[Any], Fields], text: str, place: str) -> None:
        self.stored, self._parse, self._text, self._place = stored, parse, text, place

    def fields(self, name: str) -> Fields:
        """They are not checked yet."""
        try:
            return layer_fields(own, True) if type(own := self.stored[name]) is Layer else self._parse(own)
        except MALFORMED as error:
            raise self._damaged(name, error) from None

    def __getitem__(self, name: str) -> Layer:
        layer = self.stored[name]
        if not isinstance(layer, Layer):
            try:
                layer = self.stored[name] = layer_from(self._parse(layer), self._text)
            except MALFORMED as error:
                raise self._damaged(name, error) from None
        return layer

    def _damaged(self, name: str, cause: Exception) -> DataError:
        return DataError(f"{self._place}: the layer {name} is damaged ({cause})")

    def __setitem__(self, name: str, layer: Layer) -> None:
        self.stored[name] = layer

    def __delitem__(self, name: str) -> None:
        del self.stored[name]

    def __contains__(self, name: object) -> bool:
        return name in self.stored

    def __iter__(self) -> Iterator[str]:
        return iter(self.stored)

    def __len__(self) -> int:
        return len(self.stored)


def as_stored(layers: MutableMapping[str, Layer]) -> MutableMapping[str, Any]:
    """Each layer as it came, if nobody has read it."""
    return layers.stored if type(layers) is PackedLayers else layers


def fields_of(layers: Mapping[str, Layer], name: str) -> Fields:
    return layers.fields(name) if type(layers) is PackedLayers else layer_fields(layers[name], True)


def is_unread(layers: MutableMapping[str, Layer], name: str) -> bool:
    """Whether this is the newest layer, and still as it came."""
    if type(layers) is not PackedLayers:
        return False
    return next(reversed(layers.stored), None) == name and type(layers.stored[name]) is not Layer
