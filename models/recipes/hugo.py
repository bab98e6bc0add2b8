"""Rebuild models/hugo.model: python models/recipes/hugo.py CORPORA OUTPUT"""

import argparse
import lzma
from pathlib import Path

import numpy as np

from genepipe.core.model_file import write_model
from genepipe.core.text.normalize import normalize
from genepipe.tagging.merging.kuo import KIND, SHORTEST_TERM
from genepipe.vocabulary.gene_info import read_gene_info


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("output", type=Path)
    args = parser.parse_args()
    genes = [gene for gene in read_gene_info(args.corpora / "lexicons/Homo_sapiens.gene_info.gz") if gene.official]
    names = {normalize(name) for gene in genes for name in (gene.symbol, *gene.synonyms)}
    kept = sorted(name for name in names if len(name) >= SHORTEST_TERM)
    packed = np.frombuffer(lzma.compress("\n".join(kept).encode()), np.uint8)
    provenance = {"source": "NCBI Gene, Homo_sapiens.gene_info", "genes": len(genes), "names": len(kept)}
    write_model(args.output, KIND, {}, provenance, {"names.xz": packed})
    print(provenance)


if __name__ == "__main__":
    main()
