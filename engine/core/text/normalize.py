"""What the features see of a word: `κB` is `kappaB`, every dash is a hyphen, and accents are gone."""

import re
import unicodedata

GREEK_NAMES = tuple(
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho sigma tau upsilon phi "  # noqa: SIM905
    "chi psi omega".split()
)
_GREEK = dict(zip("αβγδεζηθικλμνξοπρστυφχψω", GREEK_NAMES, strict=True))
# Text that was set in the Symbol font keeps that font's codes, moved to the private use area.
_SYMBOL_FONT = dict(zip("abgdezhqiklmnxprstufcyw", "αβγδεζηθικλμνξπρστυφχψω", strict=True))
LINE_BREAK = re.compile(r"[-\u2010\u00ad] ?\r?\n ?(?=[a-z])")  # inside a word
_PLAIN = str.maketrans(
    {
        **_GREEK,
        **{letter.upper(): name.capitalize() for letter, name in _GREEK.items()},
        # Look-alikes that authors type for Greek letters.
        **{"ς": "sigma", "ß": "beta", "ɑ": "alpha", "ɣ": "gamma", "ɛ": "epsilon", "ĸ": "kappa", "к": "kappa"},
        "∆": "Delta",
        **{chr(0xF000 + ord(code)): _GREEK[letter] for code, letter in _SYMBOL_FONT.items()},
        "\uf044": "Delta",
        **dict.fromkeys("‐‑‒–−﹘", "-"),
        **dict.fromkeys("—―", "--"),
        **dict.fromkeys("‘’‚′ʹʼ", "'"),
        **dict.fromkeys("“”„", '"'),
        **dict.fromkeys("⁄∕", "/"),
        "∼": "~",
    }
)


def normalize(word: str) -> str:
    if word.isascii():
        return word
    letters = (c for c in unicodedata.normalize("NFKD", word) if unicodedata.category(c) not in ("Mn", "Cf"))
    plain = "".join(letters).translate(_PLAIN)
    return plain if plain.strip() else word


def normalize_all(words: list[str]) -> list[str]:
    return [word if word.isascii() and "\n" not in word else normalize(LINE_BREAK.sub("", word)) for word in words]
