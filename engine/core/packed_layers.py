"""A document's layers as they came in a stream, unpacked only when read."""

from collections.abc import Callable, Iterator, Mapping, MutableMapping
from typing import Any

from genepipe.core.document import Layer


class PackedLayers(MutableMapping[str, Layer]):
    """A stage pays nothing for the layers that it only passes on. Each encoding has a packed form of its own."""

    __slots__ = ("_stored", "_unpack")

    def __init__(self, stored: dict[str, Any], unpack: Callable[[Any], Layer]) -> None:
        self._stored, self._unpack = stored, unpack

    def __getitem__(self, name: str) -> Layer:
        layer = self._stored[name]
        if not isinstance(layer, Layer):
            layer = self._stored[name] = self._unpack(layer)
        return layer

    def __setitem__(self, name: str, layer: Layer) -> None:
        self._stored[name] = layer

    def __delitem__(self, name: str) -> None:
        del self._stored[name]

    def __contains__(self, name: object) -> bool:
        return name in self._stored

    def __iter__(self) -> Iterator[str]:
        return iter(self._stored)

    def __len__(self) -> int:
        return len(self._stored)


def still_packed(layers: Mapping[str, Layer], name: str) -> Any:
    """The layer as it came, if nobody has read it."""
    return layers._stored[name] if type(layers) is PackedLayers else None
