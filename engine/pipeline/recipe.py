"""What a model is to be made of: the contents of a `train --config` file. docs/recipes.md describes each key."""

import re
from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from genepipe.tagging.decoding.states import SCHEMES
from genepipe.tagging.learners.interface import BadSetting, Options
from genepipe.tagging.taggers import FLOOR
from genepipe.tagging.training.induction import Induction

Share = Annotated[float, Meta(ge=0, le=1)]
Count = Annotated[int, Meta(ge=1)]
# Which form of each mention. A corpus without alternatives has only the given one; `accepted` is all of them.
Form = Literal["given", "shortest", "longest", "accepted"]
_ANNOTATION_KEYS = "types labels gold without fine_tokens labelled_by corrections glue swaps".split()  # noqa: SIM905


def _check_patterns(*patterns: str) -> None:
    try:
        list(map(re.compile, patterns))
    except re.error as error:
        raise BadSetting(f"bad regular expression ({error})") from None


class Text(Struct, frozen=True):
    files: Annotated[list[Path], Meta(min_length=1)]
    format: str | None = None
    encoding: str = "utf-8-sig"
    id_column: str | None = None
    text_columns: tuple[str, ...] = ()
    trust_offsets: bool = False


class Pieces(Struct, frozen=True):
    """Picks pieces of a text that hold no mention, to learn from."""

    patterns: dict[str, Count]  # a regular expression, and how many of its matches to keep
    terms: str = ""  # split at white space
    per_term: Count = 8
    neutral: str = ""  # beside the stop words, the words that may come along on either side

    def __post_init__(self) -> None:
        _check_patterns(*self.patterns)


class Glue(Struct, frozen=True):
    """Picks sentences, and joins something to a name in each, as full text does: `siSTAT3`, `PtenloxP`."""

    type: str
    before: list[str] = field(default_factory=list)
    after: list[str] = field(default_factory=list)
    mentions: dict[str, list[str]] = field(default_factory=dict)  # by type: endings that are mentions themselves
    count: Count = 1000


class Swaps(Struct, frozen=True):
    """Picks sentences, and puts a made-up name in the place of one mention in each. `Forms` gives the notation."""

    type: str
    forms: Path
    count: Count = 1000


class CorpusFiles(Text, frozen=True):
    name: str = ""
    types: tuple[str, ...] = ()  # rules as for --type
    labels: str | None = None
    gold: Path | None = None
    alternatives: Path | None = None
    without: tuple[str, ...] = ()  # mentions to drop, by their text
    fine_tokens: bool = False  # each piece of a labelled word is a word with that label
    every: Count = 1
    pieces: Pieces | None = None
    development: str | None = None  # the ids of the documents to hold out, as a regular expression
    annotates: tuple[str, ...] = ()  # it is silent about any other type; all, if empty
    own_conventions: bool = False
    weight: Annotated[float, Meta(gt=0, le=100)] = 1.0  # how often a pass sees it
    labelled_by: Path | None = None  # a model, whose confidences take the place of annotations
    glue: Glue | None = None
    swaps: Swaps | None = None
    corrections: Path | None = None  # a TOML file; see corrections.py
    species_weight: float = 1.0  # for an index: how much it teaches about species

    def __post_init__(self) -> None:
        _check_patterns(self.development or "")
        if self.pieces and (
            keys := [key for key in _ANNOTATION_KEYS if getattr(self, key)] + ["every"] * (self.every > 1)
        ):
            raise BadSetting(f"pieces are picked from all the text and hold no mention; leave out {keys[0]}")
        if self.glue and self.swaps:
            raise BadSetting("glue and swaps each make a corpus; give each a [[corpus]] of its own")
        if self.alternatives and not self.gold:
            raise BadSetting("alternatives go with gold")

    @property
    def needs_network(self) -> bool:
        return bool(self.annotates or self.own_conventions or self.weight != 1 or self.labelled_by)


class NameTable(Struct, frozen=True):
    """Names from a tab-separated table with a header, in which | separates the names of a cell."""

    file: Path
    columns: tuple[str, ...] = ("name", "synonyms")
    where: dict[str, str] = field(default_factory=dict)  # a regular expression that the column's whole cell matches
    names: str = ".*"  # and one that each name does
    binomials: bool = False  # a genus may be cut to its initial

    def __post_init__(self) -> None:
        _check_patterns(self.names, *self.where.values())


class PublicLexicon(Struct, frozen=True):
    folder: Path
    lists: dict[str, list[str | NameTable]] = field(default_factory=dict)  # a string names a list of the folder


class Pretraining(Struct, frozen=True):
    """What a network learns first. That is done once, for all of a reranker's folds."""

    corpora: Annotated[tuple[str, ...], Meta(min_length=1)]
    iterations: Count = 2
    apart_from: list[Text] = field(default_factory=list)  # a document with a sentence of these is left out


class Member(Options, frozen=True):
    """One tagger."""

    backward: bool = False
    scheme: str | None = None
    corpora: tuple[str, ...] = ()  # all, if empty
    mentions: Literal["given", "shortest", "longest"] = "given"
    pretraining: Pretraining | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.scheme not in (None, *SCHEMES):
            raise BadSetting(f"there is no {self.scheme!r}; choose from {', '.join(SCHEMES)}")
        if self.pretraining and not self.learner.network:
            raise BadSetting("only a network takes pretraining")


class Reranking(Struct, frozen=True):
    corpora: tuple[str, ...] = ()  # all, if empty
    # For each output, the forms that count as right and its weight among rivals. The first is the confidence.
    outputs: Annotated[dict[Form, float], Meta(min_length=1)] = field(default_factory=lambda: {"given": 1.0})
    folds: Annotated[int, Meta(ge=2, le=20)] = 5
    fresh_folds: int = 0  # how many of them ignore `start_from`, which may know their names


class Recipe(Struct, frozen=True):
    """Of a tagging model. None leaves a choice to the learner, or to the development data."""

    tagger: Annotated[list[Member], Meta(min_length=1)] = field(default_factory=lambda: [Member()])
    kind: str = "tagger"
    include: list[Path] = field(default_factory=list)  # recipes that add their corpora, and give the absent keys
    corpus: list[CorpusFiles] = field(default_factory=list)
    features: str | None = None
    lexicon: PublicLexicon | None = None
    vectors: list[Text] = field(default_factory=list)
    vector_size: Literal[48, 96] = 48
    vector_words: Count | None = None  # only so many of the commonest words get one
    splits: list[str] | None = None  # a word is cut where a match of one of these ends
    start_from: str | None = None  # a network, whose tokens, features and weights are taken over
    shown: tuple[str, ...] = ()  # the types that are printed unless --types says otherwise; all, if empty
    plain: bool = False  # every token has a label of its own; see `label_words`
    keep_words: bool = False
    induction: Induction | None = None
    second_pass: bool = False
    quantize: bool | None = None
    most_features: Count | None = 1_000_000
    refit: bool = False  # train once more, on the features that are kept
    viterbi: bool | None = None
    merge: Literal["average", "union", "intersection", "vote"] | None = None
    reranker: Reranking | None = None
    threshold: Share | None = None
    floor: Annotated[float, Meta(ge=1e-4, le=0.3)] = FLOOR
    link: bool = False
    credit: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        _check_patterns(*self.splits or ())
        if any([corpus.name for corpus in self.corpus].count(own.name) > 1 for own in self.corpus if own.needs_network):
            raise BadSetting("each corpus needs a name of its own")
        first, *others = self.tagger
        inherited = self.features, self.lexicon, self.vectors, self.splits, first.pretraining
        if self.start_from and (others or any(inherited) or self.second_pass or self.plain):
            raise BadSetting(
                "start_from keeps the network's features and its one tagger; leave out the settings for others"
            )
        if self.induction and not first.algorithm.startswith("crf-"):
            raise BadSetting(f"--induce is for a CRF, and {first.algorithm} is none")
        if self.reranker and (self.by_best_path or self.merge not in (None, "average")):
            raise BadSetting("a reranker refines the average of candidates; it goes with no best path or other merge")

    @property
    def by_best_path(self) -> bool:
        usual = self.tagger[0].learner.viterbi and not self.reranker
        return self.plain or (usual if self.viterbi is None else self.viterbi)


class ParserRecipe(Struct, frozen=True):
    kind: str
    treebank: Text
    method: Literal["pcfg", "neural"] = "pcfg"
    epochs: Count | None = None
    seed: Annotated[int, Meta(ge=0)] = 0
    vectors: list[Text] = field(default_factory=list)
    credit: str = ""

    def __post_init__(self) -> None:
        if self.method == "pcfg" and (self.epochs or self.seed or self.vectors):
            raise BadSetting('epochs, seed and vectors are for method = "neural"')


class NamesRecipe(Struct, frozen=True):
    kind: str
    gene_info: Path
    credit: dict[str, str] = field(default_factory=dict)
