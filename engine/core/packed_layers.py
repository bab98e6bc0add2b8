"""A document's layers as they came in a stream, unpacked only when read."""

from collections.abc import Callable, Iterator, MutableMapping

from genepipe.core.document import Layer


class PackedLayers(MutableMapping[str, Layer]):
    """A stage pays nothing for the layers that it only passes on."""

    __slots__ = ("_unpack", "stored")

    def __init__(self, stored: dict[str, Layer | bytes], unpack: Callable[[bytes], Layer]) -> None:
        self.stored, self._unpack = stored, unpack

    def __getitem__(self, name: str) -> Layer:
        layer = self.stored[name]
        if isinstance(layer, bytes):
            layer = self.stored[name] = self._unpack(layer)
        return layer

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
