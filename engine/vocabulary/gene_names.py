"""The public lists of gene names that the shipped lexicon is made of."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from genepipe.entities.spelling import Spelling
from genepipe.formats.source import open_source
from genepipe.vocabulary.gene_info import read_gene_info
from genepipe.vocabulary.names import read_names

SPECIES = ("Homo_sapiens", "Mus_musculus", "Drosophila_melanogaster", "Danio_rerio")
_MAX_WORDS = 6
GREEK = Spelling().greek
_GREEK = re.compile("|".join(GREEK))
_NUMBERING = re.compile(r"\d+[A-Za-z]?\d*$")
_MEMBERSHIP = re.compile(
    rf"(?:[ ,-]+(?:member|subunit|type|isoform|subfamily|family|homolog|like|protein|{'|'.join(GREEK[:4])}"
    r"|[IVX]+|[A-Z]?\d+[A-Za-z]?\d*|[A-Za-z])\b)+$"
)
# Clone and locus numbers, and descriptions that nobody would write as a name.
_NOISE = re.compile(
    r"^(LOC|Gm|CG|CR|DKFZ|FLJ|AI|AW|AU|AA|BB|BC|EG|OTT|NCRNA)\w*\d{4}|Rik$|^[a-z]{2,4}:|[:\\]|-P[A-Z]$"
    r"|uncharacterized|pseudogene|hypothetical|predicted|RIKEN|expressed sequence|LOW QUALITY|DNA segment|unnamed"
    r"|antisense RNA|intronic transcript"
    r"|^(long intergenic|transfer RNA|tRNA-|RNA, |novel )"
)


def public_sources(folder: Path) -> dict[str, list[str]]:
    """The sources of the shipped lexicon, from the `lexicons` folder of the corpora."""
    sources: dict[str, list[str]] = {}
    for species, label in zip(SPECIES, ("human", "vertebrate", "fly", "vertebrate"), strict=True):
        for gene in read_gene_info(folder / f"{species}.gene_info.gz"):
            if gene.type not in ("biological-region", "pseudo"):
                unlocated = "unknown" if gene.type == "unknown" else ""  # mostly diseases and traits
                sources.setdefault(unlocated or label, []).append(gene.symbol)
                sources.setdefault(unlocated or ("fly-alias" if label == "fly" else "alias"), []).extend(gene.synonyms)
                sources.setdefault(unlocated or "name", []).extend(_plain_names(gene.name, *gene.designations))
    yeast = [name for names in _yeast_genes(folder / "SGD_features.tab.gz") for name in names if name]
    sources["yeast"] = yeast + [
        f"{name.capitalize()}{end}" for name in yeast if name[:3].isalpha() for end in ("", "p")
    ]
    for label, name in (("family", "famplex"), ("pfam", "PFAM-families"), ("protein", "Gene_or_gene_product")):
        sources[label] = list(read_names(folder / f"{name}.tsv.gz"))
    sources = {label: [name for name in dict.fromkeys(names) if _is_usable(name)] for label, names in sources.items()}
    sources["stem"] = _family_stems(sources)
    # Much of MEDLINE spells a Greek letter as one Latin letter: NF-kB, PPARg.
    return {
        label: names + [_GREEK.sub(lambda letter: letter[0][0], name) for name in names if _GREEK.search(name)]
        for label, names in sources.items()
    }


def _yeast_genes(path: Path) -> list[list[str]]:
    """From SGD_features.tab: each gene's symbol, which may be empty, and its aliases."""
    with open_source(path) as source:
        rows = [line.split("\t") for _, line in source.numbered_lines()]
    return [[row[4], *row[5].split("|")] for row in rows if len(row) > 5 and row[1] == "ORF"]


def _is_usable(name: str) -> bool:
    return name.count(" ") < _MAX_WORDS and not _NOISE.search(name)


def _family_stems(sources: dict[str, list[str]]) -> list[str]:
    """Names without what tells a family's members apart, and their plurals: `folate transporter`, `BMPs`."""
    stems = {_MEMBERSHIP.sub("", name) for name in sources["name"]} - set(sources["name"])
    symbols = Counter(_NUMBERING.sub("", symbol) for symbol in sources["human"] if _NUMBERING.search(symbol))
    singular = [stem for stem in sorted(stems) if len(stem) > 3 and stem.count(" ") < 3]
    singular += [stem for stem, members in symbols.items() if members > 1 and len(stem) > 2]
    return singular + [f"{name}s" for name in singular + sources["family"]]


def _plain_names(*names: str) -> Iterator[str]:
    """Each name without the remarks that catalogues add, as in `kinase X (yeast), mitochondrial`."""
    for name in filter(None, names):
        plain = re.sub(r" \([^()]*\)", "", name)
        yield plain
        yield plain.partition(", ")[0]
