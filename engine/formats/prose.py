"""The plain text of XML's mixed content. Inline markup vanishes, but a superscript must not change the word before."""

import re
from html.entities import html5

from genepipe.formats._characters import has_loose_space
from genepipe.formats.markup import Element, check_depth, entity_text, local_name

_SPACES = re.compile(r"[ \t\r\n]+")
_NOT_TEXT = {"annotation", "annotation-xml", "object-id", "alt-text", "long-desc"}
STYLES = ("italic", "bold", "sc", "underline", "sub", "ext-link", "i", "b", "u")  # they add only their text
_BREAKS = {"break", "br", "hr", "p", "DispFormula", "disp-formula"}
_NOTES = ("bibr", "fn", "table-fn")
_MARKS = re.compile(r"(?:\d+|[a-z])(?:[\s,–-]+(?:\d+|[a-z]))*")  # of citations and footnotes
# Superscripts that belong to their word, which ends at the ^.
_JOINED = re.compile(
    r"""\^\d[-+−–]$  # Ca2+
    | (?:(?<![^\W\d])[cdkmnµμ]?m|\b[a-zα-ωÅINOR])\^\d$  # cm2, R2, m6A
    | \d\^(?:st|nd|rd|th)$
    | \b(?:Ala|Arg|As[np]|Cys|Gl[nuy]|His|Ile|Leu|Lys|Phe|Pro|Ser|Thr|Trp|Tyr|Val)\^\d
    | \bH-?2[DKL]?\^[a-z]$  # H-2Kb
    | \b[gp]?p(?![567]3)\d+\^(?!flox|lox|mut|null)[A-Za-z-]{3}  # p27Kip1""",
    re.VERBOSE,
)
_TEN = re.compile(r"(?:(?<![\w-])|\dx)10$")
_TEX_STYLE = re.compile(r"\\(?:math\w\w|text(?:\w\w)?|[hm]box|rm|it|bf|boldsymbol|bm)(?![a-zA-Z])|\\[][(),;:! ]")


class Prose:
    """Collects running text."""

    def __init__(self) -> None:
        self.pieces: list[str] = []
        self._apart = self._in_math = False

    def add(self, text: str | None) -> None:
        if text and (text := text.strip(" \t\r\n") if self._in_math else text):
            if self._apart and text[0].isalnum() and self.pieces and self.pieces[-1][-1].isalnum():
                self.pieces.append(" ")
            self._apart = False
            self.pieces.append(text)

    def keep_apart(self) -> None:
        """The next text does not go on with the last word."""
        self._apart = True

    def add_content(self, element: Element, depth: int = 0) -> None:
        check_depth(element, depth)
        self.add(element.text)
        for child in element:
            self.add_inline(child, depth + 1)
            self.add(child.tail)

    def add_inline(self, element: Element, depth: int) -> None:
        name = local_name(element)
        if not name:
            self.add(entity_text(element))
        elif name == "math":
            self._in_math = True
            self.add_content(element, depth)
            self._in_math = False
        elif name == "msup" and len(element) == 2:
            self.add_content(element[0], depth + 1)
            self._add_power(plain_text(element[1], depth + 1).replace(" ", ""))
        elif name == "tex-math":
            if not element.xpath("../*[local-name() = 'math']"):
                self._add_tex(element.text or "")
        elif name == "alternatives":
            check_depth(element, depth)
            size = len(self.pieces)
            for child in element:
                if not "".join(self.pieces[size:]).strip():
                    self.add_inline(child, depth + 1)
        elif name in ("sup", "xref"):
            self._add_raised(element, depth)
        elif name in _BREAKS:
            self.add(" ")
            self.add_content(element, depth)
            self.add(" ")
        elif name not in _NOT_TEXT:
            self.add_content(element, depth)

    def _before(self) -> str:
        return "".join([piece[-12:] for piece in self.pieces[-6:]])

    def _add_raised(self, element: Element, depth: int) -> None:
        """A superscript or a reference. A mark goes into brackets, since `Notch 2` would be another gene."""
        before, is_link = self._before(), local_name(element) == "xref"
        inner = Prose()
        inner.add_content(element, depth)
        text = "".join(inner.pieces)
        mark = text.replace("[", "").replace("]", "").strip()
        leads = _following(element)[:1].isalnum() and not text[-1:].isspace()
        if len(element) and element.find("{*}sup" if is_link else "{*}xref") is not None:
            is_mark = True
        elif is_link:
            is_mark = element.get("ref-type") in _NOTES and before.rstrip()[-1:].isalnum()
        elif _is_power_of_ten(before, text):
            return self.add(f"^{text}")
        elif _is_joined(before, text):
            return self.add(text)
        else:  # a number that leads into the next word is an isotope's
            is_mark = not leads and (before[-1:].isalnum() or before.endswith((".", ",", ";")))
        if is_mark and _MARKS.fullmatch(mark):
            return self.add(f" [{mark}]{' ' * (leads or text[-1].isspace())}")
        self._apart = apart = is_link or before[-1:].isalnum()
        self.add(text)
        self._apart = apart

    def _add_power(self, text: str) -> None:
        """A superscript in a formula, where one after a name is an allele."""
        before = self._before()
        if _is_power_of_ten(before, text):
            return self.add(f"^{text}")
        self._apart = bool(re.search(r"\w{3}$", before)) and not _is_joined(before, text)
        self.add(text)

    def _add_tex(self, tex: str) -> None:
        """Letters, and the symbols that HTML names alike. Any other command makes it a formula, which is left out."""
        body = _TEX_STYLE.sub(" ", tex.rpartition(r"\begin{document}")[2].partition(r"\end{document}")[0])
        body = re.sub(r"\\(?:up(?=\w{2})(?!silon)|var)?([A-Za-z]+)", lambda m: html5.get(f"{m[1]};", m[0]), body)
        if "\\" not in body:
            base, *powers = re.sub(r"[\s${}_~]", "", body).split("^")
            self.add(base)
            for power in powers:
                self._add_power(power)

    def take(self) -> str:
        if not self.pieces:
            return ""
        text, self.pieces = "".join(self.pieces), []
        return tidy(text)


def plain_text(element: Element | None, depth: int = 0) -> str:
    if element is None:
        return ""
    if not len(element):
        return tidy(element.text or "")
    prose = Prose()
    prose.add_content(element, depth + 1)
    return prose.take()


def _following(element: Element) -> str:
    after = None if element.tail else element.getnext()
    return str(after.xpath("string()")) if after is not None and local_name(after) in STYLES else element.tail or ""


def _is_joined(before: str, raised: str) -> bool:
    return bool(_JOINED.search(f"{before}^{raised}", max(len(before) - 8, 0)))


def _is_power_of_ten(before: str, raised: str) -> bool:
    """It is written 10^5, since 105 is another number."""
    return bool(before.endswith(("10", "10\n")) and _TEN.search(before) and raised.strip()) and raised != "th"


def tidy(text: str) -> str:
    return (_SPACES.sub(" ", text) if has_loose_space(text) else text).strip(" ")
