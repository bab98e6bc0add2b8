"""What the pages have in common: no script, nothing to fetch, a colour for each type, and links to the databases."""

import re
import zlib
from collections.abc import Iterable
from functools import lru_cache
from html import escape
from itertools import cycle
from urllib.parse import quote

from genepipe.entities import ENTITY_TYPES, canonical
from genepipe.formats._characters import is_tame

_HUES = {"gene": 135, "chemical": 215, "disease": 0, "species": 46, "variant": 275, "cell_line": 183}
_MORE_HUES = (320, 24, 85, 245, 160)
_CONTROL = re.compile("[\0-\x08\v\f\x0e-\x1f\x7f-\x9f]")
_DATABASES = {
    r"NCBIGene:(\d+)": "https://www.ncbi.nlm.nih.gov/gene/",
    r"MESH:([CD]\d+)": "https://meshb.nlm.nih.gov/record/ui?ui=",
    r"NCBITaxon:(\d+)": "https://www.ncbi.nlm.nih.gov/Taxonomy/Browser/wwwtax.cgi?id=",
    r"CVCL[:_](\w+)": "https://www.cellosaurus.org/CVCL_",
    r"dbSNP:(rs\d+)": "https://www.ncbi.nlm.nih.gov/snp/",
    r"OMIM:(\d+)": "https://omim.org/entry/",
}
_STYLE = """
:root { color-scheme: light dark; --ink: #1d2329; --faint: #59636e; --paper: #fff; --rule: #d8dee4; --link: #0757ba;
  --tint: 78% 86%; --solid: 60% 36%; --band: #f3f5f7; }
@media (prefers-color-scheme: dark) { :root { --ink: #e6edf3; --faint: #a2adb9; --paper: #14181d; --rule: #363e47;
  --link: #79b8ff; --tint: 48% 24%; --solid: 55% 58%; --band: #1d232a; } }
body { max-width: 78rem; margin: 0 auto; padding: 1.5rem; font: 16px/1.6 system-ui, sans-serif; color: var(--ink);
  background: var(--paper); print-color-adjust: exact; }
h1 { margin: 0; font-size: 1.5rem; } .faint { color: var(--faint); }
a { color: var(--link); text-decoration: none; } a:hover { text-decoration: underline; }
mark { color: inherit; background: none; border-radius: .2em; }
table { border-collapse: collapse; }"""


def head(title: str, style: str) -> str:
    return f"""<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{title}</title>
<style>{_STYLE}{style}</style>
</head>
<body>
"""


def text(value: str) -> str:
    return escape(value if is_tame(value) else _CONTROL.sub(" ", value))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def kind_of(type_name: str) -> str:
    """One of the six types, whatever a corpus calls it, or else the user's own."""
    return canonical(type_name) or type_name


def hues(kinds: Iterable[str]) -> dict[str, int]:
    """In the order in which a page lists them: the six, and then the others."""
    present = set(kinds)
    others = zip(sorted(present - _HUES.keys()), cycle(_MORE_HUES), strict=False)
    return {kind: hue for kind, hue in _HUES.items() if kind in present} | dict(others)


@lru_cache(1024)
def css_class(kind: str) -> str:
    return kind if kind in ENTITY_TYPES else f"own-{zlib.crc32(kind.encode()):x}"


def name_of(kind: str, plural: bool = False) -> str:
    if kind not in ENTITY_TYPES:
        return text(kind)
    return (kind.removesuffix("s") + "s" if plural else kind).replace("_", " ").capitalize()


def id_link(id: str) -> str:
    for pattern, address in _DATABASES.items():
        if known := re.fullmatch(pattern, id, re.ASCII):
            return f'<a href="{address}{known[1]}" title="{id}">{known[1]}</a>'
    return f'<span class="faint">{text(id)}</span>' if id else ""


def paper_link(id: str, pmid: str | None, doi: str | None) -> str:
    """A number alone is no PMID: it may be a line's."""
    if id.startswith("PMC") and id[3:].isdecimal():
        address = f"https://pmc.ncbi.nlm.nih.gov/articles/{quote(id)}/"
    elif pmid and pmid.isdecimal():
        address = f"https://pubmed.ncbi.nlm.nih.gov/{quote(pmid)}/"
    elif doi := next((name for name in (doi, id) if name and re.match(r"10\.\d{4,}/", name)), None):
        address = f"https://doi.org/{quote(doi)}"
    else:
        return text(id)
    return f'<a href="{address}">{text(id)}</a>'
