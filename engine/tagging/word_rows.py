"""The distinct rows of a stream's word columns, told apart by hash so that few of their cells are ever made."""

from collections.abc import Callable, Mapping

import numpy as np

from genepipe.core import Indices, _hashing
from genepipe.core.columns import StoredColumn, hashed
from genepipe.core.key_index import Keys
from genepipe.core.text.word_types import Table, WordCache

Coded = tuple[Table, Indices]  # and each token's row in it


class WordRows:
    def __init__(self, stored: Mapping[str, StoredColumn], tokens: int) -> None:
        self._values = {name: hashed(values) for name, (values, _) in stored.items()}
        hashes, codes = [own for own, _ in self._values.values()], [own for _, own in stored.values()]
        share_codes = len({(id(own), len(values)) for own, values in zip(codes, hashes, strict=True)}) == 1
        if share_codes:  # as featurize wrote them
            self._keys, self._types = _combined(hashes, len(hashes[0])), codes[0]
            self._places = dict.fromkeys(stored, np.arange(len(self._keys), dtype=np.int32))
        else:
            by_token = _combined([values[own] for own, values in zip(codes, hashes, strict=True)], tokens)
            self._keys, firsts, types = np.unique(by_token, return_index=True, return_inverse=True)
            self._types = types.astype(np.int32)
            self._places = {name: own[firsts] for name, own in zip(stored, codes, strict=True)}

    def hashed(self, name: str) -> Coded:
        """As a model hashes its features."""
        return _hashing.hash_cells(self._values[name][1](self._places[name].tolist())), self._types

    def in_table(self, cache: WordCache, describe: Callable[[dict[str, list[str]], int], Table]) -> Coded:
        """`describe` is given the cells of the rows that the cache lacks, and their number."""
        known = cache.current()
        before = known.numbering.count
        numbers, new = known.numbering.number(self._keys)

        def of_new(some: slice) -> Table:
            rows = new[some.start - before : some.stop - before]
            cells = {name: pick(self._places[name][rows].tolist()) for name, (_, pick) in self._values.items()}
            return describe(cells, len(rows))

        try:
            return known.table(describe, of_new), numbers[self._types]
        except BaseException:
            cache.current(afresh=True)  # the cells of the rows that are numbered and not described would be lost
            raise


def _combined(hashes: list[Keys], count: int) -> Keys:
    keys = np.zeros(count, np.uint64)
    for own in hashes:
        keys = _hashing.combine(keys, own)
    return keys
