"""Reading lists of names."""

import os
from collections.abc import Iterator

from genepipe.formats.source import open_source
from genepipe.vocabulary.gene_info import read_gene_info


def read_names(path: str | os.PathLike[str]) -> Iterator[str]:
    """A name a line, or the first column of a tab-separated table, or the symbols and aliases of a gene_info file."""
    with open_source(path) as source:
        if source.peek().startswith(b"#tax_id"):
            yield from (name for gene in read_gene_info(path) for name in (gene.symbol, *gene.synonyms))
            return
        for _, line in source.numbered_lines():
            if (name := line.partition("\t")[0].strip()) and not name.startswith("#"):
                yield name
