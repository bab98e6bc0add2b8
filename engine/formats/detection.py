"""What an input looks like. This picks a format for a bare .xml or .json name, and otherwise only refuses."""

import re

from genepipe.errors import DataError
from genepipe.formats.source import Source

STREAM_MARKS = {"conll": b"# genepipe = ", "msgpack": b"\x81\xa8genepipe"}
PARQUET_MARK = b"PAR1\x15"  # then a page header or the footer; PAR1 alone is also a gene
XML_ROOTS = {
    **dict.fromkeys(("PubmedArticleSet", "PubmedBookArticleSet", "PubmedArticle", "PubmedBookArticle"), "pubmed"),
    **dict.fromkeys(("BookDocumentSet", "BookDocument"), "pubmed"),
    **dict.fromkeys(("article", "articles", "pmc-articleset", "OAI-PMH"), "jats"),
    "collection": "bioc-xml",
}
_INLINE_TAGS = ("i", "b", "u", "em", "strong", "sup", "sub", "italic", "bold", "s", "unk")  # a title may start so
_BINARY = {b"%PDF-": "a PDF file", b"PK\x03\x04": "a zip, Word or Excel file", b"{\\rtf": "an RTF file"}
_BINARY |= {PARQUET_MARK: "a Parquet file"}
_SAMPLE_BYTES = 1 << 14
_FAMILIES = {
    "XML": ("pubmed", "jats", "bioc-xml"),
    "JSON": ("jsonl", "bioc-json"),
    "a table": ("csv", "tsv"),
    "columns": ("tsv", "conll"),
}
_PROSE = ("text", "lines", "tokens", "bc2gm")
# What NCBI's and Europe PMC's services send in the place of documents.
_REPLY = re.compile(
    r"""\[Error\]\ :\ ([^<\n]+)
    | \{\s*"(?:error|detail)"\s*:\s*"(?!genepipe\ failed)([^"]+)(?!.*"(?:text|passages|documents)")
    | <.{,500}?<(?:ERROR|error|errMsg)\b[^<>]*>\s*([^<]+)""",
    re.VERBOSE | re.DOTALL,
)


def stream_format(source: Source) -> str | None:
    start = source.peek().removeprefix(b"\xef\xbb\xbf")
    return next((name for name, mark in STREAM_MARKS.items() if start.startswith(mark)), None)


def is_tar(source: Source) -> bool:
    return source.peek()[257:265] in (b"ustar\x0000", b"ustar  \0")


def check_reply(source: Source) -> None:
    if reply := _REPLY.match(_sample(source)):
        raise failed_request(source, "".join(reply.groups("")))


def failed_request(source: Source, said: str) -> DataError:
    said = " ".join(said.split())[:200]
    return source.error(f"this is the reply to a request that failed ({said!r}); fetch it again")


def _sample(source: Source) -> str:
    try:
        return source.peek()[:_SAMPLE_BYTES].decode(source.options.encoding, "replace").lstrip()
    except (LookupError, UnicodeError):  # the reader reports it
        return ""


def appearance(source: Source) -> str | None:
    """A format's name, a key of `_FAMILIES`, a description of something unreadable, or None for anything else."""
    if own := stream_format(source):
        return own
    start = source.peek()
    if binary := next((name for magic, name in _BINARY.items() if start.startswith(magic)), None):
        return binary
    if is_tar(source):
        return "tar"
    sample = _sample(source)
    if sample.startswith("<"):
        return _markup(sample)
    if sample.startswith(("{", "[")) and re.match(r'(\[\s*)?\{\s*"[^"\n]*"\s*:|\[\s*"[^"\n]*"\s*,\s*"', sample):
        if re.search(r'"(documents|passages|PubTator3)"\s*:\s*[\[{]', sample) and not _is_record(sample):
            return "bioc-json"
        return "jsonl" if _is_record(sample) else "JSON"
    if re.match(r"[^\s|]+\|t\|", sample):
        return "pubtator"
    if re.match(r"PMID- *\d+\s", sample):
        return "PubMed's MEDLINE text"
    return None


def _is_record(sample: str) -> bool:
    """A first line with a text, and no sign that this is a BioC passage's."""
    before, text, _ = sample.partition("\n")[0].partition('"text"')
    return sample[0] == "{" and bool(text) and not re.search('"(documents|passages|PubTator3)"', before)


def _markup(sample: str) -> str | None:
    root = re.search(r"<(?:[\w.-]+:)?([A-Za-z_][\w.-]*)(?:\s[^<>]*)?/?>", re.sub(r"(?s)<!--.*?-->", "", sample))
    if root and root[1] in XML_ROOTS:
        return XML_ROOTS[root[1]]
    declared = re.match(r"<\?xml|<!DOCTYPE|<!--", sample, re.IGNORECASE)
    tagged = root and root.start() == 0 and root[1] not in _INLINE_TAGS and re.search("[<>]", sample[root.end() :])
    return "XML" if declared or tagged else None


def has_header(source: Source) -> bool:
    """Whether one of the first lines names a table's columns."""
    lines = [line[:2000] for line in _sample(source).splitlines()[:10]]
    if not any(re.search(r'(?i)(title|abstract|text) ?"? ?([\t,;]|$)', line) for line in lines):
        return False
    from genepipe.formats.table import find_header

    layout = find_header(lines, source.options)
    if layout is None or (layout.id is None and len(layout.texts) < 2):
        return False
    return all(len(cell.split()) <= 6 for cell in layout.header) and len(lines) > layout.start


def _structure(source: Source, format: str) -> str | None:
    """Rows and trees, which matter only where prose is expected."""
    sample = _sample(source)
    if re.match(r"\(\s*(TOP|ROOT|S1|S)?\s*\([A-Z]+[ (]", sample) and re.search(r"\([A-Z]+ [^\s()]+\)\)", sample):
        return "ptb"
    if has_header(source):
        return "a table"
    lines = sample.splitlines()
    tabs = {line.count("\t") if re.match(r"\S+\t", line) else 0 for line in lines[:3]}
    return "columns" if format == "text" and len(lines) >= 3 and len(tabs) == 1 and tabs != {0} else None


def check(source: Source, format: str) -> None:
    """Refuse an input that is plainly not in `format`."""
    if source.options.verbatim or format == "brat":
        return
    seen = appearance(source) or (_structure(source, format) if format in _PROSE else None)
    if seen not in XML_ROOTS.values():  # their readers tell a failed request from a set that lacks one article
        check_reply(source)
    if seen is None and format in ("conll", "ptb") and has_header(source):
        seen = "a table"
    if seen is None or seen == format or format in _FAMILIES.get(seen, ()):
        return
    if seen in _FAMILIES:
        advice = f"looks like {seen}, not {format}; give --from {' or '.join(_FAMILIES[seen])}"
    elif " " in seen:
        raise source.error(f"this is {seen}, which no --from reads; unpack it, or save it as text, CSV or XML")
    else:
        advice = f"looks like {seen}, not {format}; give --from {seen}"
    raise source.error(f"this {advice}, or --verbatim to read it as it is" if format in _PROSE else f"this {advice}")
