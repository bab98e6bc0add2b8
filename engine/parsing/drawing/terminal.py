"""A tree on its side, a word to a line, so that a long sentence fits and two trees line up word by word."""

from genepipe.core.trees.tree import Tree
from genepipe.parsing.drawing.figure import Figure, columns, printable

_GOLD, _PREDICTED, _PLAIN = "\x1b[1;32m", "\x1b[1;31m", "\x1b[0m"
_GAP = 3

Line = tuple[str, int]  # the text with its colours, and its width


def draw_text(figure: Figure, colour: bool = False) -> str:
    """A node that the other tree lacks has a star, and with `colour` is green in the gold tree or red in the other."""
    rows = _lines(figure.tree, figure.marked, _PREDICTED * colour)
    if figure.gold is not None:
        left = [("gold", 4), *_lines(figure.gold, figure.marked, _GOLD * colour)]
        edge = max(width for _, width in left) + _GAP
        pairs = zip(left, [("predicted", 9), *rows], strict=True)
        rows = [(gold + " " * (edge - width) + ours, 0) for (gold, width), (ours, _) in pairs]
    return "".join(f"{text}\n" for text, _ in [(figure.title, 0), *rows, ("", 0)])


def _lines(tree: Tree, marked: frozenset[int], colour: str) -> list[Line]:
    lines = []
    pending = [(tree, "", 0, "")]  # a node, the line so far and its width, and the start of the lines below
    while pending:
        node, line, width, below = pending.pop()
        label = "*" * (id(node) in marked) + printable(node.label)
        line += f"{colour}{label}{_PLAIN}" if colour and id(node) in marked else label
        width += columns(label) + 1
        below += " " * columns(label)
        if not node.children:
            word = printable(node.word)
            lines.append((f"{line} {word}", width + columns(word)))
        last = len(node.children) - 1
        for place in range(last, -1, -1):
            start = line + ("┬" if last else "─") if place == 0 else below + ("└" if place == last else "├")
            pending.append((node.children[place], start, width, below + (" " if place == last else "│")))
    return lines
