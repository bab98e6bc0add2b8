"""A variant's name in the notation of HGVS, as far as its mention alone tells: `V600E` is `p.Val600Glu`."""

import re
from itertools import groupby, product
from typing import NamedTuple

from genepipe.core.text.chemistry import AMINO_ACIDS, RESIDUES
from genepipe.core.text.normalize import normalize
from genepipe.entities.spelling import NUMERALS

_CODES = [*map(str.title, RESIDUES.split("|")), "Ter"]
_BY_LETTER = dict(zip("ARNDCQEGHILKMFPSTWYVX", _CODES, strict=True)) | {"*": "Ter"}
_BY_NAME = dict(zip(AMINO_ACIDS.split("|"), (_BY_LETTER[own] for own in "ARNDDCQEEGHILKMFPSTWYV"), strict=True))
_BY_NAME |= {code.lower(): code for code in _CODES} | dict.fromkeys(("stop", "term", "termination", "nonsense"), "Ter")
_BASES = {"adenine": "A", "adenosine": "A", "cytosine": "C", "guanine": "G", "thymine": "T", "thymidine": "T"}
_GENETIC_CODE = "FFLLSSSSYYXXCCXWLLLLPPPPHHQQRRRRIIIMTTTTNNKKSSRRVVVVAAAADDEEGGGG"
_CODONS = dict(zip(map("".join, product("TCAG", repeat=3)), _GENETIC_CODE, strict=True))

_RESIDUE = rf"(?i:{'|'.join(sorted(_BY_NAME, key=len, reverse=True))})|[ACDEFGHIKLMNPQRSTVWYX*]"
_PLACE = r"(?:IVS-?[\dIVX]+)?[-+*]?\d+(?:[-+]\d+)?"
_LEVEL = re.compile(r"\(?([cgmnrp])(?:\.|(?=[A-Z][a-z]{0,2}\d|\d+[A-Zdi]))")
_PROTEIN = re.compile(rf"({_RESIDUE})-?(\d+)-?>?({_RESIDUE}|=)?(?:(fs)(?:[X*]|Ter|stop)?(\d*))?")
_PROTEIN_EDIT = re.compile(rf"({_RESIDUE})(\d+)(?:[-_]({_RESIDUE})(\d+))?(delins|del|ins|dup)((?:{_RESIDUE})*)")
_PLACE_FIRST = re.compile(rf"(\d+)({_RESIDUE})[>/]({_RESIDUE})")
_PROTEIN_LOSS = re.compile(rf"(?:[Dd]elta|[Dd]el)-?({_RESIDUE})(\d+)")
_SUBSTITUTION = re.compile(rf"({_PLACE}(?:_{_PLACE})?)([ACGTUacgtu]+)[>/]([ACGTUacgtu]+)")
_AROUND = re.compile(rf"([ACGT]+)({_PLACE})>?([ACGT]+)")
_EDIT = re.compile(
    rf"({_PLACE}(?:_{_PLACE})?)-?((?i:delins|del|ins|dup))\.?([ACGTacgt]*?|\d+)(?:bp|nt)?(?:ins([ACGT]+))?"
)
_EDIT_FIRST = re.compile(rf"((?i:del|ins|dup))({_PLACE}(?:_{_PLACE})?)([ACGT]+)")
_SIZE = r"\d[\d.]*[- ]?(?:bps?|kb|Mb|nt|base|nucleotide|amino)"
_NO_POSITION = rf"(?:exon |intron |IVS|(?:[Dd]el(?:ta)?|DD) ?)\d+|\(\d[ACGT]\)|{_SIZE}"  # the 32 of CCR5-Δ32 is a size
_POSITION = re.compile(
    rf"{_NO_POSITION}|(?<![\w.])([-+]?\d+)(?:(?:-| to | and | through nt )(-?\d+)\b)?|[a-zA-Z.](\d+)"
)


class Form(NamedTuple):
    name: str
    is_plain: bool = True  # it was written in a notation, and not in prose
    as_dna: str | None = None  # the other reading of C677T


def normal_form(mention: str) -> Form | None:
    """None for an allele, a repeat, or a change without a position."""
    text = re.sub(r"\s*(?:-*>|→|⟶)\s*", ">", re.sub(r"(?<=\d),(?=\d{3}\b)", "", normalize(mention)))
    level = match[1] if (match := _LEVEL.match(text)) else ""
    body = text[match.end() :] if match else text
    compact = re.sub(r"[\s(),:\[\]]", "", body).replace("-to-", ">")
    compact = re.sub("(?<=IVS)-?([IVX]+)", lambda intron: NUMERALS.get(intron[1].lower(), intron[1]), compact)
    dna = _of_dna(compact) if level != "p" else None
    if not dna and (match := _PLACE_FIRST.fullmatch(compact)):
        compact = match[2] + match[1] + match[3]
    protein = _of_protein(compact) if level in ("", "p") and not (dna or "").startswith("-") else None
    dna = dna and f"{level or 'c'}.{dna}"
    if name := protein or dna:
        return Form(name, as_dna=dna if protein else None)
    return Form(name, is_plain=False) if len(body) < 200 and (name := _of_prose(body)) else None


def _code(residue: str | None) -> str:
    return _BY_LETTER.get(residue or "") or _BY_NAME.get((residue or "").lower(), residue or "")


def _of_protein(text: str) -> str | None:
    if (match := _PROTEIN.fullmatch(text)) and (match[3] or match[4]):
        old, new = _code(match[1]), _code(match[3])
        shift = "fs" + f"Ter{match[5]}" * bool(match[5]) if match[4] else ""
        return f"p.{old}{match[2]}{'=' if new == old and not shift else new}{shift}"
    if match := _PROTEIN_EDIT.fullmatch(text):
        last, added = f"_{_code(match[3])}{match[4]}" if match[3] else "", re.findall(_RESIDUE, match[6])
        return f"p.{_code(match[1])}{match[2]}{last}{match[5]}{''.join(map(_code, added)) * match[5].endswith('ins')}"
    return f"p.{_code(match[1])}{match[2]}del" if (match := _PROTEIN_LOSS.fullmatch(text)) else None


def _of_dna(text: str) -> str | None:
    if match := _SUBSTITUTION.fullmatch(text):
        return _replacement(match[1], match[2], match[3])
    if match := _AROUND.fullmatch(text):
        return _replacement(match[2], match[1], match[3])
    if match := _EDIT.fullmatch(text):
        return _edit(match[1], match[2], match[3]) + f"ins{match[4]}" * bool(match[4])
    return _edit(match[2], match[1], match[3]) if (match := _EDIT_FIRST.fullmatch(text)) else None


def _replacement(place: str, old: str, new: str) -> str:
    return f"{place.lstrip('+')}{old.upper()}>{new.upper()}"


def _edit(place: str, edit: str, bases: str) -> str:
    """A hyphen marks a range in 1706-1715del and 1782-83delAG, and an intron in 123-2del."""
    if match := re.fullmatch(r"(\d+)([-_])(\d+)", place):
        first, last = match[1], match[1][: max(len(match[1]) - len(match[3]), 0)] + match[3]
        size = 2 if edit == "ins" else int(bases) if bases.isdecimal() else len(bases)
        if int(match[3]) > int(first) or match[2] == "_" or 1 < size == int(last) - int(first) + 1:
            place = f"{first}_{last}"
    return f"{place.lstrip('+')}{edit.lower()}{bases.upper()}"


def _of_prose(text: str) -> str | None:
    positions = [match for match in _POSITION.finditer(text) if match[1] or match[3]]
    if not positions or "IVS" in text:
        return None
    place, words = positions[0][1] or positions[0][3], re.findall("[A-Za-z]+", text)
    residues = [code for code, _ in groupby(_BY_NAME[word.lower()] for word in words if word.lower() in _BY_NAME)]
    bases = [
        own for own, _ in groupby(_BASES.get(w.lower(), w) for w in words if w.lower() in _BASES or not w.strip("ACGT"))
    ]
    in_codons = re.search("codon|residue|amino", text)
    if edit := re.search("(?i)del|ins(?!tead)|dup", text):
        place += f"_{positions[0][2]}" if positions[0][2] else ""
        size = re.match(r"\d*", found[0])[0] if (found := re.search(_SIZE, text)) else ""  # type: ignore[index]
        if len(residues) == 1 and not bases and not size:
            return f"p.{residues[0]}{place}{edit[0].lower()}"
        return None if in_codons else f"c.{_edit(place, edit[0].lower(), bases[0] if bases else size)}"
    if len(residues) != 2 and len(bases) == 2 and set(bases) <= _CODONS.keys():
        residues = [_BY_LETTER[_CODONS[codon]] for codon in bases]
    order = -1 if re.search(r"\b(?:for|instead)\b", text) else 1
    if len(residues) == 2:
        return _of_protein(place.lstrip("+").join(residues[::order]))
    return f"c.{_replacement(place, *bases[::order])}" if len(bases) == 2 and not in_codons else None
