"""Pieces of full articles that hold no gene, chosen by rule. Abstracts have no citations, panels or reagent lists."""

import random
import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from genepipe.core import Document, as_spans
from genepipe.core.text.stop_words import STOP_WORDS

_AUTHOR = r"[A-Z][a-zäöüé-]+"
_YEAR = r"(?:19|20)\d\d[ab]?"
_PANEL = r"\d{0,2}[A-Z][′'’]*(?:(?:[–,-] ?| and )\d{0,2}[A-Z][′'’]*)*"
_SUPPLIER = (
    "Sigma|Invitrogen|Roche|Qiagen|Promega|Abcam|Millipore|Bio-Rad|Thermo|Life Technologies|Santa Cruz|Cell Signaling"
    "|BD Biosciences|eBioscience|BioLegend|Jackson|Zeiss|Leica|Nikon|Olympus|GE Healthcare|NEB|Tocris|Clontech|Addgene"
)
_RESIDUE = "Ala|Arg|Asn|Asp|Cys|Gln|Glu|Gly|His|Ile|Leu|Lys|Met|Phe|Pro|Ser|Thr|Tyr|Val"
_AMINO_ACID = "[ACDEFGHIKLMNPQRSTVWY]"
# Each pattern, and how many of its matches to keep.
_PATTERNS = {
    rf"\((?:{_AUTHOR}(?: et al\.| and {_AUTHOR})?, {_YEAR}(?:; )?){{1,3}}\)": 700,
    rf"\((?:Figures?|Table|Video|Supplementary file) {_PANEL}"
    r"(?:—(?:figure supplement|source data) \d[A-Z]?)?\)": 300,
    rf"(?<=\. )\({_PANEL}\)": 150,
    r"5[′']-?[ACGTU ]{12,40}-?3[′']|\([ACGT]{15,40}\)": 150,
    rf"\((?:{_SUPPLIER})(?:-Aldrich)?"
    rf"(?:,? #?[A-Z][a-z]+\.?|, [A-Z]{{2,3}}|,? #?(?:ab|sc-|[A-Z])?\d{{4,}}){{0,4}}\)": 400,
    r"\b(?:[A-Z]{2}|GSE|GSM|SRR|SRX)\d{6,}\b|PDB(?: ID| code|:)? \d[A-Z][A-Z\d]{2}\b|https?://[\w./-]{8,40}": 300,
    rf"(?<= )(?:{_RESIDUE})-?\d{{2,4}}(?=[ ,])": 250,
    rf"(?<= ){_AMINO_ACID}\d{{2,4}}{_AMINO_ACID}(?=[ ,])": 250,
    r"(?:residues?|position|at|of) [KYWRDNQ]\d{2,4}(?=[ ,])": 250,
    r"(?<= )[τρϕφλθωΔΓ][a-z0-9]{0,3}(?= =| is| was| of|,)": 300,
    r"\bL[1-4] (?:larvae|larval|stage|animals|arrest)|\bL2/3 (?:neurons|pyramidal)"
    r"|\b[EP]\d{1,2}(?:\.5)? (?:embryos|mice)": 150,
    r"\bt1/2\b|M−1 ?s−1|\bΔ?F/F0?\b|\b[KI][dDm]? = \d+|\b(?:IC|EC|OD)[56]00?\b": 100,
    r"\bH[34]K\d{1,2}(?:me[123]|ac)\b": 60,
}
_PER_TERM = 8
_NEUTRAL = STOP_WORDS | {"cells", "mM", "μM", "µM", "nM", "using", "software", "buffer", "analysis", "neurons"}


def negatives(paragraphs: Iterable[Document], seed: int = 0) -> list[Document]:
    lines = Path(__file__).with_name("not_genes.txt").read_text(encoding="utf-8").splitlines()
    terms = {term for line in lines if not line.startswith("#") for term in line.split()}
    patterns = {re.compile(pattern): most for pattern, most in _PATTERNS.items()}
    found: dict[object, set[str]] = defaultdict(set)
    for number, paragraph in enumerate(paragraphs):
        text = paragraph.text
        if number % 12 == 0:
            for pattern in patterns:
                found[pattern].update(_with_neighbours(text, *match.span()) for match in pattern.finditer(text))
        if number % 3 == 0:
            for term in terms.intersection(text.split()):
                if (place := text.find(f" {term} ")) >= 0:
                    found[term].add(_with_neighbours(text, place + 1, place + 1 + len(term)))
    chance = random.Random(seed)
    quotas: list[tuple[object, int]] = [*patterns.items(), *((term, _PER_TERM) for term in sorted(terms))]
    pieces = [piece for key, most in quotas for piece in chance.sample(sorted(found[key]), min(most, len(found[key])))]
    return [Document(f"negative{n}", piece, sentences=as_spans([0, len(piece)])) for n, piece in enumerate(pieces)]


def _with_neighbours(text: str, start: int, end: int) -> str:
    """The match, with up to two words on each side as long as those cannot be genes either."""
    before, after = text[max(0, start - 40) : start].split(" "), text[end : end + 40].split(" ")
    for word in before[-2:-4:-1] if before[-1] == "" else []:
        if word not in _NEUTRAL and not word.isdigit():
            break
        start -= len(word) + 1
    for word in after[1:3] if after[0] == "" else []:
        if word not in _NEUTRAL and not word.isdigit():
            break
        end += len(word) + 1
    return text[start:end]
