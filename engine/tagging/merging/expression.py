"""Set expressions over layers, such as Huang et al.'s (m1&m2)|m3. `&` binds more tightly than `|`."""

import re
from collections.abc import Mapping
from typing import NoReturn

from genepipe.core import Layer, Mention
from genepipe.errors import UsageError
from genepipe.tagging.merging.rules import Key, agreed, by_span

_TOKEN = re.compile(r"[&|()]|[^\s&|()]+")
_SIGNS = str.maketrans("∩∪", "&|")
_BINDING = {"(": 0, "|": 1, "&": 2}


class Expression:
    def __init__(self, text: str) -> None:
        self._text = text
        self._postfix: list[str] = []
        waiting: list[str] = []
        wants_layer = True
        for token in _TOKEN.findall(f"({text.translate(_SIGNS)})"):
            if wants_layer != (token not in ("&", "|", ")")):
                self._fail("a layer's name is missing" if wants_layer else f"& or | is missing before {token!r}")
            wants_layer = token in _BINDING
            if token == "(":
                waiting.append(token)
            elif token in ("&", "|", ")"):
                while waiting and _BINDING[waiting[-1]] >= _BINDING.get(token, 1):
                    self._postfix.append(waiting.pop())
                if not waiting:
                    self._fail("a ')' closes nothing")
                if token == ")":
                    waiting.pop()
                else:
                    waiting.append(token)
            else:
                self._postfix.append(token)
        if waiting:
            self._fail("a '(' is not closed")
        self.names = list(dict.fromkeys(token for token in self._postfix if token not in _BINDING))

    def evaluate(self, layers: Mapping[str, Layer]) -> list[Mention]:
        """The mentions in text order, each with the mean confidence of the named layers that have it."""
        stack: list[set[Key]] = []
        for token in self._postfix:
            if token in _BINDING:
                right, left = stack.pop(), stack.pop()
                stack.append(left & right if token == "&" else left | right)
            else:
                stack.append({(m.start, m.end, m.type) for m in layers[token].mentions})
        copies = by_span([layers[name] for name in self.names])
        return [agreed(mentions) for key, mentions in copies.items() if key in stack[0]]

    def _fail(self, cause: str) -> NoReturn:
        raise UsageError(f"cannot read the expression {self._text!r}: {cause}; one looks like '(m1&m2)|m3'")
