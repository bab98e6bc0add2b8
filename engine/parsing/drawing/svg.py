"""Trees as SVG. One tree stands over its words; a gold and a predicted tree face each other across theirs."""

from collections.abc import Iterable
from html import escape
from itertools import accumulate, pairwise
from typing import NamedTuple

from genepipe.core.trees.tree import Tree
from genepipe.parsing.drawing.figure import Figure, columns, printable

_CHAR, _LINE, _LEVEL, _MARGIN, _BRANCH = 7.3, 22, 34, 16, 18  # in pixels
_STYLE = (
    "text{font:12px 'DejaVu Sans Mono',Menlo,Consolas,monospace;fill:#1c3f6e;text-anchor:middle}"
    ".word{fill:#111}.tag{fill:#666}.title{fill:#111;font-weight:bold;text-anchor:start}"
    "path{fill:none;stroke:#999;shape-rendering:crispEdges}"
    "text.missed{fill:#075e2b;font-weight:bold}rect.missed{fill:#d5f2de;stroke:#075e2b}"
    "text.wrong{fill:#a31515;font-weight:bold}rect.wrong{fill:#fde0e0;stroke:#a31515;stroke-dasharray:3 2}"
)


class _Picture(NamedTuple):
    width: float
    height: float
    elements: list[str]


def draw_svg(figures: Iterable[Figure]) -> str:
    """One picture, with the figures one below the other."""
    groups, right, top = [], 0.0, float(_MARGIN)
    for figure in figures:
        width, height, elements = _upright(figure.tree) if figure.gold is None else _facing(figure, figure.gold)
        body = "\n".join([_text(0, 4, figure.title, "title"), *elements])
        groups.append(f'<g transform="translate({_MARGIN} {top:.0f})">\n{body}\n</g>\n')
        right, top = max(right, width, _width(figure.title)), top + height + 2 * _MARGIN
    width, height = round(right + 2 * _MARGIN), round(top)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}">\n'
        f'<style>{_STYLE}</style>\n<rect width="100%" height="100%" fill="#fff"/>\n{"".join(groups)}</svg>\n'
    )


def _upright(tree: Tree) -> _Picture:
    widths = [max(_width(leaf.word), _width(leaf.label), _width("ADJP")) + 6 for leaf in tree.leaves()]
    centres = ((left + right) / 2 for left, right in pairwise([0, *accumulate(widths)]))
    floor = _LINE + 8 + _LEVEL * tree.fold(lambda _, heights: max(heights, default=-1) + 1)
    elements: list[str] = []

    def place(node: Tree, children: list[tuple[float, float]]) -> tuple[float, float]:
        if children:
            x, y = (children[0][0] + children[-1][0]) / 2, min(y for _, y in children) - _LEVEL
            elements.extend(f'<path d="M{x:.1f} {y + 8:.0f}v9H{cx:.1f}V{cy - 9:.0f}"/>' for cx, cy in children)
        else:
            x, y = next(centres), floor
            elements.append(_text(x, y + 18, node.word, "word"))
        elements.append(_text(x, y, node.label, "phrase" if children else "tag"))
        return x, y

    tree.fold(place)
    return _Picture(sum(widths), floor + _LINE, elements)


def _facing(figure: Figure, gold: Tree) -> _Picture:
    words = gold.words()
    middle = max(map(_width, words)) + 2 * _BRANCH
    left, right = (max(_reach(tree), _width("predicted (wrong)")) for tree in (gold, figure.tree))
    elements = [
        *(
            f'<rect y="{_row(n) - _LINE / 2:.0f}" width="{left + middle + right:.0f}" height="{_LINE}" fill="#f5f5f5"/>'
            for n in range(0, len(words), 2)
        ),
        *_label(left / 2, _LINE + 8, "gold (missed)", "missed", True),
        *_label(left + middle + right / 2, _LINE + 8, "predicted (wrong)", "wrong", True),
        *(_text(left + middle / 2, _row(number), word, "word") for number, word in enumerate(words)),
        *_sideways(gold, left, -1, figure.marked, "missed"),
        *_sideways(figure.tree, left + middle, 1, figure.marked, "wrong"),
    ]
    return _Picture(left + middle + right, _row(len(words) - 1), elements)


def _reach(tree: Tree) -> float:
    """How far a tree on its side extends from its words."""
    return tree.fold(lambda node, reaches: max(reaches, default=-_BRANCH) + _BRANCH + _width(node.label))


def _sideways(tree: Tree, edge: float, direction: int, marked: frozenset[int], mark: str) -> list[str]:
    elements: list[str] = []
    rows = map(_row, range(len(tree.leaves())))

    def place(node: Tree, children: list[tuple[float, float]]) -> tuple[float, float]:
        """The node's outer end, as a distance from the words, and its height."""
        inner = max(outer for outer, _ in children) + _BRANCH if children else 0
        y = (children[0][1] + children[-1][1]) / 2 if children else next(rows)
        stem, fork = edge + direction * inner, edge + direction * (inner - _BRANCH / 2)
        for outer, child_y in children:
            elements.append(f'<path d="M{stem:.1f} {y:.1f}H{fork:.1f}V{child_y:.1f}H{edge + direction * outer:.1f}"/>')
        kind = mark if id(node) in marked else "phrase" if children else "tag"
        elements.extend(_label(stem + direction * _width(node.label) / 2, y, node.label, kind, id(node) in marked))
        return inner + _width(node.label), y

    tree.fold(place)
    return elements


def _row(word: int) -> float:
    return _LINE * (word + 2.75)


def _width(text: str) -> float:
    return columns(printable(text)) * _CHAR + 6


def _text(x: float, y: float, text: str, kind: str) -> str:
    return f'<text class="{kind}" x="{x:.1f}" y="{y + 4:.1f}">{escape(printable(text))}</text>'


def _label(x: float, y: float, text: str, kind: str, boxed: bool) -> list[str]:
    width = _width(text)
    box = f'<rect class="{kind}" x="{x - width / 2:.1f}" y="{y - 8:.1f}" width="{width:.1f}" height="16" rx="3"/>'
    return [box] * boxed + [_text(x, y, text, kind)]
