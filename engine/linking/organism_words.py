"""Learning which phrases name an organism, and which words are typical of the work on each."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import reduce
from itertools import chain, product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from genepipe.core._hashing import combine, hash_cells
from genepipe.core.batch import Batch
from genepipe.core.key_index import KeyIndex
from genepipe.core.text.normalize import normalize
from genepipe.entities import organisms
from genepipe.entities.organisms import BY_TAXON, HUMAN, MOUSE, RAT, SPECIES, VIRUSES, species_of
from genepipe.entities.species import spellings
from genepipe.linking._organisms import Organisms, Realm, Strength
from genepipe.linking.literature import Stretch
from genepipe.linking.organisms import STUDIED, TOPICS, OrganismWords, usual_realm
from genepipe.vocabulary.tables import read_rows

_WORD = re.compile(r"[A-Za-z0-9]+|\S")
# By NCBI's divisions of the taxonomy.
_REALMS = dict.fromkeys(("2", "5", "6", "10"), Realm.OTHER_VERTEBRATE) | dict.fromkeys("14", Realm.OTHER_ORGANISM)
_REALMS |= {"0": Realm.BACTERIUM, "3": Realm.VIRUS, "9": Realm.VIRUS}
_BINOMIAL = re.compile(r"[A-Z][a-z]+ [a-z]+")
_LEAST_TAGGED = 0.3  # of a phrase's uses
_DOMINANT = 0.8  # of a stretch's phrases
_TOPIC_SCALE, _TOPIC_PRIOR, _TELLING, _LEAST_STRETCHES = 16, 4000, 0.8, 8


class Meaning(NamedTuple):
    strength: int
    realm: int = 0
    taxon: int = 0


class Cue(NamedTuple):
    start: int
    end: int
    strength: int
    realm: int
    taxon: int


def packed(phrases: Mapping[str, Meaning], topics: Mapping[int, NDArray[Any]] | None = None) -> dict[str, NDArray[Any]]:
    """The arrays of `OrganismWords`. `topics` are by a word's hash."""
    values: dict[int, int] = dict.fromkeys(topics or (), 0)
    for phrase, (strength, realm, taxon) in phrases.items():
        hashes = hash_cells(_WORD.findall(normalize(phrase)))
        *opening, key = (int(reduce(combine, hashes[: n + 1, None])[0]) for n in range(len(hashes)))
        values |= {own: values.get(own, 0) | 1 for own in opening}
        values[key] = values.get(key, 0) & 1 | strength << 1 | realm << 3 | taxon << 6
    keys = np.array(list(values), np.uint64)
    bits = (len(keys) // 4).bit_length()
    order = keys.argsort()
    rows = np.arange(1, len(keys) + 1) * (np.arange(len(keys)) < len(topics or ()))
    table = np.zeros((len(topics or ()) + 1, TOPICS), np.int8)
    table[1:, : len(STUDIED)] = np.reshape([*(topics or {}).values()], (-1, len(STUDIED)))
    arrays: dict[str, NDArray[Any]] = {
        "values": np.array([*values.values()], np.uint32)[order],
        "topic_rows": rows.astype(np.uint16)[order],
    }
    return KeyIndex.build(keys[order], bits or None).arrays() | arrays | {"topics": table}


def cues_of(phrases: Mapping[str, Meaning], literature: Sequence[Stretch]) -> Iterator[tuple[Batch, list[list[Cue]]]]:
    """For each stretch, and each of its documents."""
    words = OrganismWords(packed(phrases))
    for batch in map(Batch, literature):
        finder = Organisms(words, batch.tokens)
        yield batch, [[Cue(*own) for own in finder.phrases(number)] for number in range(len(batch))]


def find_phrases(taxonomy: Path | None, cell_lines: Path | None, literature: Sequence[Stretch]) -> dict[str, Meaning]:
    """The taxonomy's genera, and its other names that are in use. A name that is mostly no organism is left out."""
    seen = Counter((m.type, m.text) for stretch in literature for document in stretch for m in document.mentions)
    if not taxonomy:
        return dict(_usual_phrases())
    phrases = dict(_taxa(taxonomy, {name.lower() for kind, name in seen if kind == "species"}))
    hosts = {BY_TAXON[taxon].latin: taxon for taxon in (HUMAN, MOUSE, RAT)}  # others' lines are mostly mere vessels
    rows = read_rows(cell_lines, ("name", "species"), {"species": "|".join(hosts)}) if cell_lines else ()
    lines = {re.sub(r"\W", "", row["name"].lower()): hosts[row["species"]] for row in rows}
    for kind, name in seen:
        if kind == "cell_line" and len(name) > 2 and (taxon := lines.get(re.sub(r"\W", "", name.lower()))):
            phrases[name] = Meaning(Strength.HINTS_AT_IT, usual_realm(taxon), taxon)
    uses, tagged = Counter[str](), Counter[str]()
    for batch, cues in cues_of(phrases, literature):
        for document, own in zip(batch.records, cues, strict=True):
            spans = [(m.start, m.end) for m in document.mentions if m.type in ("species", "cell_line")]
            for cue in own:
                uses[phrase := document.text[cue.start : cue.end]] += 1
                tagged[phrase] += any(start < cue.end and cue.start < end for start, end in spans)
    words = {word for stretch in literature[::4] for document in stretch for word in document.text.split()}
    sound = {
        phrase: meaning
        for phrase, meaning in phrases.items()
        if (
            tagged[phrase] >= _LEAST_TAGGED * uses[phrase]
            if uses[phrase]
            else " " in phrase or phrase.lower() not in words
        )
        or (meaning.realm == Realm.VIRUS and "virus" in phrase)
    }
    return sound | dict(_usual_phrases())


def _taxa(taxonomy: Path, in_use: set[str]) -> Iterator[tuple[str, Meaning]]:
    columns = ("id", "rank", "division", "name", "synonyms", "notable")
    rows = sorted(read_rows(taxonomy, columns, {"division": "|".join(_REALMS)}), key=lambda row: row["notable"])
    for row in rows:  # the notable come last, and win a name
        realm, taxon = _REALMS[row["division"]], species_of(int(row["id"]))
        meaning = Meaning(Strength.NAMES_IT, usual_realm(taxon) if taxon in BY_TAXON else realm, taxon)
        names = [own for name in (row["name"], *row["synonyms"].split("|")) for own in spellings(name)]
        kept = [name for name in names if len(name) > 2 and name.lower() in in_use]
        if realm == Realm.VIRUS:
            meaning = meaning._replace(taxon=VIRUSES)
            kept += [word for word in row["name"].lower().split() if word.endswith("virus") and word.isalpha()]
        elif row["rank"] == "genus" and len(row["name"]) > 5 and (row["notable"] == "1" or realm == Realm.BACTERIUM):
            kept.append(row["name"])
        elif row["rank"] != "species":
            continue
        for name in kept:
            is_common = row["rank"] == "species" and name != row["name"] and not _BINOMIAL.fullmatch(name)
            yield from ((own, meaning) for own in (name, *[name[0].upper() + name[1:]] * (is_common or name.islower())))


def _usual_phrases() -> Iterator[tuple[str, Meaning]]:
    for word in organisms.VIRUS_WORDS.split():
        yield from ((own, Meaning(Strength.NAMES_IT, Realm.VIRUS, VIRUSES)) for own in _cases(word))
    for species in SPECIES:
        taxon, words = species.taxa[0], species.words.split()
        for strength, names in (
            (Strength.NAMES_IT, words + spellings(species.latin)),
            (Strength.HINTS_AT_IT, species.hints.split()),
        ):
            meaning = Meaning(strength, usual_realm(taxon), taxon)
            yield from ((own, meaning) for name in names for own in _cases(name.replace("_", " ")))
        for word in filter(str.isalpha, {species.name, *words, species.name.rstrip("s")}):
            reagents = chain(
                product(organisms.BEFORE_REAGENT, [word]), product([word], organisms.AFTER_REAGENT.split("|"))
            )
            yield from ((own, Meaning(Strength.TELLS_NOTHING)) for pair in reagents for own in _cases("".join(pair)))


def _cases(phrase: str) -> list[str]:
    return [phrase, phrase[0].upper() + phrase[1:], phrase.title()] if phrase[0].islower() else [phrase]


def dominant(cues: Iterable[list[Cue]], least: int) -> int | None:
    """The organism that nearly all phrases tell of. A virus says nothing of the genes of its host."""
    counts = Counter(cue.taxon for own in cues for cue in own if cue.taxon != VIRUSES)
    return next((taxon for taxon, n in counts.most_common(1) if n >= max(least, _DOMINANT * counts.total())), None)


def learn_topics(stretches: Iterable[tuple[NDArray[np.uint64], int]]) -> dict[int, NDArray[Any]]:
    """Naive Bayes: for each telling word, the log of how much commoner it is in each organism's stretches."""
    words = [(keys, STUDIED.index(taxon)) for keys, taxon in stretches if taxon in STUDIED]
    if not words:
        return {}
    keys, rows = np.unique(np.concatenate([own for own, _ in words]), return_inverse=True)
    counts = np.zeros((len(keys), len(STUDIED)))
    np.add.at(counts, (rows, np.repeat([column for _, column in words], [len(own) for own, _ in words])), 1)
    totals = counts.sum(0) + _TOPIC_PRIOR
    usual = counts.sum(1, keepdims=True) / counts.sum()
    weights = np.log((counts + 1) / (totals * usual + 1))
    telling = ((weights.max(1) > _TELLING) & (counts.sum(1) >= _LEAST_STRETCHES)).nonzero()[0][:60_000]
    return dict(zip(keys[telling].tolist(), np.rint(_TOPIC_SCALE * weights[telling]).clip(-127, 127), strict=True))
