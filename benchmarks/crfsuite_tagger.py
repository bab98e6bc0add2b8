"""The yardstick: the gene tagger that one would write with python-crfsuite, with Chang et al.'s spelling features.

Usage: crfsuite_tagger.py train MODEL BC2GM_TRAIN_FOLDER | tag MODEL LINES | time MODEL BC2GM_SENTENCES
"""

import re
import string
import sys
import time
from pathlib import Path

import pycrfsuite

TOKEN = re.compile(r"[A-Za-z0-9]+|\S")
_SHAPES = str.maketrans(string.ascii_letters + string.digits, "a" * 26 + "A" * 26 + "1" * 10)
_CONSONANT, _NUMBER = re.compile("[^aeiou]"), re.compile("[0-9]+")


def spelling(word: str) -> list[str]:
    size = len(word)
    cells = [word, _CONSONANT.sub("-", word.lower()), "1233366"[min(size, 7) - 1], _NUMBER.sub("*", word)]
    cells.append(word.translate(_SHAPES))
    for length in range(1, 7):
        cells += (word[:length], word[-length:]) if size >= length else ("_", "_")
    return [f"{column}={cell}" for column, cell in enumerate(cells)]


def observations(words: list[str]) -> list[list[str]]:
    spellings = [spelling(word) for word in words]
    items = []
    for place, word in enumerate(words):
        item = [f"<{words[place - 1] if place else ''}/{word}", f">{word}/{''.join(words[place + 1 : place + 2])}"]
        for other in range(max(place - 2, 0), min(place + 3, len(words))):
            offset = "vwxyz"[other - place + 2]
            item += [offset + cell for cell in spellings[other]]
        items.append(item)
    return items


def train(model: str, folder: Path) -> None:
    """Briefly, since the weights' quality has no bearing on the speed."""
    from genepipe.formats.bc2gm import read_offsets
    from genepipe.formats.source import open_source

    with open_source(folder / "GENE.eval") as source:
        gold = read_offsets(source)
    trainer = pycrfsuite.Trainer(params={"max_iterations": 10}, verbose=False)
    for line in (folder / "train.in").read_text().splitlines()[:1500]:
        name, *words = TOKEN.findall(line)
        labels, offset = [], 0
        for word in words:
            starts = [first for first, last in gold.get(name, []) if first <= offset <= last]
            labels.append("O" if not starts else "B" if offset in starts else "I")
            offset += len(word)
        trainer.append(observations(words), labels)
    trainer.train(model)


def main(action: str, model: str, path: str) -> None:
    if action == "train":
        train(model, Path(path))
        return
    tagger = pycrfsuite.Tagger()
    tagger.open(model)
    start, tokens = time.process_time(), 0
    with Path(path).open(encoding="utf-8") as lines:
        for line in lines:
            words = TOKEN.findall(line.partition(" ")[2] if action == "time" else line)
            labels = tagger.tag(observations(words))
            tokens += len(words)
            if action == "tag":
                print(*labels)
    if action == "time":
        print(tokens / (time.process_time() - start))


if __name__ == "__main__":
    main(*sys.argv[1:])
