"""From a mention that no vocabulary has to the names that it holds: `miRNA-21`, `ΔF508-CFTR`, `PML-RARA`."""

import re
from functools import cache

from genepipe.core.text.chemistry import RESIDUES
from genepipe.entities.composites import IsKnown, listed

TAGS = frozenset({"myc", "Myc", "MYC", "c-Myc", "c-myc", "MBP", "SUMO", "Ub", "SNAP", "TAP", "Fc", "Gal4", "GAL4"})
_TAG = re.compile(r"[- ](?:tag|epitope|fus)|-(?!MAX|Max)[A-Z][A-Za-z\d]{2}")
_CHANGE = rf"(?:p\.)?(?:(?:Delta)?[A-Z]\d{{2,4}}[A-Z*]|(?i:{RESIDUES})\d+(?i:{RESIDUES})|Delta[A-Z]?[\d-]*[A-Za-z]*)"
# Each is tried on what the earlier ones left, if that holds its first field, which is quicker to look for.
_REWRITES = (
    ("", r"(?i)^(?:\w{3}-)?mi(?:cro)?[- ]?r(?:na)?s?[- ]?(?=\d)", "miR-"),
    ("-", r"^((?:miR|(?:\w{3}-)?[Ll]et)-.*?)(?:[- ]?[35]p|\*)$", r"\1"),
    (
        "",
        r"^(?:\S+[- ]tagged |(?:[Mm]yc|MBP|\d+x?(?:His|HA|F\w+)|His\d+|V5|m[A-Z][a-z]+|td[A-Z]\w+)-(?=[A-Z]\w\w))",
        "",
    ),
    ("(", r" ?\((?:[A-Z][\w-]*[A-Z\d]s?|[+\-/ ]+|fl\S*)\)", ""),  # interleukin (IL)-6, p53(-/-)
    ("", rf"^{_CHANGE}[- ]|(?<=\w{{3}})[- (]?{_CHANGE}\)?$", ""),
    ("/", r"(?<=\w{3})[- ]?(?:fl|flox|lox|loxP|null|Min|KO|tm\d\w*|[+-])/(?:fl|flox|lox|loxP|null|KO|[+-])$", ""),
    ("v", r"(?<=[A-Z\d]{3})v(?:[IVX]+|\d\d?)$", ""),  # EGFRvIII, CD44v6
    ("", r"(?i)(?<=APOE)[- ]?(?:epsilon|[eE])?[234]$", ""),
    ("", r"^pro-?(?=[a-z]{6})|^(?i:phospho|anti)(?=[A-Z])", ""),
    ("p", r"^([A-Z][a-z]{2}\d+)p$", r"\1"),  # yeast's Cdc42p
    (",", r"(?<=[A-Za-z])\d{1,3}(?:[,-]\d{1,3})*,\d{1,3}$", ""),  # citations that have run on
)
_NUMBERS = re.compile(r"\d[A-Za-z]?/-?(?:\d|[A-Z]$)|\d-\d|alpha/beta$")
_RANGE = re.compile(r"(.*[A-Za-z]-?)(\d\d?)(?:-| to -?)(\d\d?)")
_FUSED = re.compile(r"::?|--|(?<=\w{3})-(?=[A-Za-z]{2}\w)(?!AS\d|IT\d|OT\d)")


def names_in(name: str, is_known: IsKnown) -> list[str]:
    name = _rewritten(name, is_known)
    if name.isalnum() or (is_known(name) and not _NUMBERS.search(name)):
        return [name]
    if (match := _RANGE.fullmatch(name)) and not name.startswith("miR"):
        members = [f"{match[1]}{number}" for number in range(int(match[2]), int(match[3]) + 1)]
        if 1 < len(members) < 9 and all(map(is_known, members)):
            return members
    parts = _FUSED.split(name)
    if len(parts) > 1 and all(not part.islower() and is_known(part) for part in parts):
        return parts
    return [part if part == name else _rewritten(part, is_known) for part in listed(name, is_known)]


@cache
def _compiled() -> list[tuple[str, re.Pattern[str], str]]:
    return [(needed, re.compile(pattern), new) for needed, pattern, new in _REWRITES]


def _rewritten(name: str, is_known: IsKnown) -> str:
    for needed, pattern, new in _compiled():
        if (
            needed in name
            and pattern.search(name)
            and (shorter := pattern.sub(new, name)) != name
            and not is_known(name)
        ):
            name = shorter
    return name


def is_tag(text: str, end: int) -> bool:
    """Whether a name of TAGS that ends here only marks another protein, as in `Myc-tagged` or `MBP-FUS`."""
    return bool(_TAG.match(text, end))
