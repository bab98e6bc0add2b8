"""The steps of a tagging model. Each annotates a batch, learns from examples, and stores its part of the model file."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Self

from genepipe.core import FOUND
from genepipe.core.batch import Batch, LayerTable
from genepipe.core.document import UNSHOWN_GENES
from genepipe.core.model_file import Arrays, Stored, nested, part
from genepipe.core.text.recutting import Recutter
from genepipe.core.text.tokenizer import has_words
from genepipe.entities import VARIANT
from genepipe.entities.gene import GENE
from genepipe.tagging.features.featurizer import Featurizer
from genepipe.tagging.features.lexicon import Lexicon
from genepipe.tagging.features.word_table import WordTable
from genepipe.tagging.merging import sources
from genepipe.tagging.merging.repair import repair
from genepipe.tagging.merging.rules import AVERAGE, SET_RULES, Rule, combine
from genepipe.tagging.reranking.reranker import Reranker
from genepipe.tagging.taggers import FLOOR, Taggers, layer_of

if TYPE_CHECKING:
    from genepipe.linking import Linker
    from genepipe.parsing import Parser
    from genepipe.pipeline.examples import Examples

THRESHOLD = 0.4  # the least confidence of a mention, unless the model has its own
Settings = dict[str, Any]


class Component:
    """A model's settings hold each component's own under their names, and all their simple choices under `policy`."""

    def annotate(self, batch: Batch) -> None:
        raise NotImplementedError

    @classmethod
    def fit(cls, examples: Examples) -> Self:
        """Learn what the recipe asks for, and leave in `examples` what the later components learn from."""
        raise NotImplementedError

    @classmethod
    def restore(cls, settings: Settings, arrays: Arrays, earlier: Mapping[type, Any]) -> Self:
        raise NotImplementedError

    def stored(self) -> Stored:
        raise NotImplementedError


@dataclass(frozen=True)
class Tokenize(Component):
    keep_words: bool = False  # the input's own tokens, if it has any, are not cut finer
    recutter: Recutter | None = None

    def annotate(self, batch: Batch) -> None:
        batch.cut(has_words if self.keep_words else None, self.recutter)

    @classmethod
    def fit(cls, examples: Examples) -> Self:
        recipe, recutter = examples.recipe, examples.base[Tokenize].recutter if examples.base else None
        if recipe.splits is not None:
            recutter = _recutter(recipe.splits, examples.featurizer)
        component = cls(recipe.keep_words or recipe.plain, recutter)
        component.annotate(examples.batch)
        return component

    @classmethod
    def restore(cls, settings: Settings, arrays: Arrays, earlier: Mapping[type, Any]) -> Self:
        recutter = _recutter(settings["splits"], earlier[Featurize].featurizer) if "splits" in settings else None
        return cls(bool(settings["policy"]["keep_words"]), recutter)

    def stored(self) -> Stored:
        splits = {"splits": self.recutter.patterns} if self.recutter else {}
        return {"policy": {"keep_words": self.keep_words}, **splits}, {}


def _recutter(patterns: Sequence[str], featurizer: Featurizer) -> Recutter:
    """It knows the words of the model's vectors, and the names of its lexicon."""
    known = next((own.index for own in featurizer.resources if isinstance(own, WordTable)), None)
    is_name = next((own.lists_as_written for own in featurizer.resources if isinstance(own, Lexicon)), None)
    return Recutter(patterns, known, is_name)


@dataclass(frozen=True)
class Featurize(Component):
    featurizer: Featurizer

    def annotate(self, batch: Batch) -> None:
        batch.columns(self.featurizer.input_columns, Featurizer.NO_INPUT_COLUMN)
        batch.featurizer = self.featurizer

    @classmethod
    def fit(cls, examples: Examples) -> Self:
        return cls(examples.featurize().featurizer)

    @classmethod
    def restore(cls, settings: Settings, arrays: Arrays, earlier: Mapping[type, Any]) -> Self:
        return cls(Featurizer.restore(settings["features"], part("resources", arrays)))

    def stored(self) -> Stored:
        settings, arrays = self.featurizer.stored()
        return {"features": settings}, nested("resources", arrays)


@dataclass(frozen=True)
class Tag(Component):
    """Adds a layer for each direction that the model has a tagger for."""

    taggers: Taggers
    viterbi: bool = False  # a layer's mentions are its best path, and not the spans that reach `threshold`
    threshold: float = THRESHOLD
    floor: float = FLOOR
    shown: Sequence[str] = ()  # all, if empty. The other types still compete for each span.
    # Not stored:
    directions: Sequence[bool] = (False, True)  # True is backward
    layer: str | None = None  # another name than fwd or bwd
    nbest: int = 0

    def annotate(self, batch: Batch) -> None:
        present = {decoder.backward for decoder in self.taggers.decoders}
        if len(self.directions) == 1:
            present = self.taggers.directions
        if not (directions := [backward for backward in self.directions if backward in present]):
            return
        members, threshold = self.taggers.members(batch), None if self.viterbi else self.threshold
        for backward in directions:
            own = [member for member in members if member[0].backward == backward] or members
            layer = layer_of(own, batch.tokens, self.floor, threshold, self.nbest, self.shown or None)
            batch.add_layer(self.layer or sources.DIRECTIONS[backward], layer)

    @classmethod
    def fit(cls, examples: Examples) -> Self:
        return cls(
            examples.fit_taggers(), examples.recipe.by_best_path, floor=examples.recipe.floor, shown=examples.shown
        )

    @classmethod
    def restore(cls, settings: Settings, arrays: Arrays, earlier: Mapping[type, Any]) -> Self:
        policy = settings["policy"]
        if not (0 <= policy["threshold"] <= 1 and 1e-4 <= policy["floor"] <= 1):
            raise ValueError("an impossible threshold or floor")
        taggers = Taggers.restore(settings, arrays, earlier[Featurize].featurizer)
        return cls(
            taggers, bool(policy["viterbi"]), policy["threshold"], policy["floor"], [*map(str, policy.get("shown", ()))]
        )

    def stored(self) -> Stored:
        settings, arrays = self.taggers.stored()
        return settings | {"policy": {"viterbi": self.viterbi, "floor": self.floor, "shown": list(self.shown)}}, arrays


@dataclass(frozen=True)
class Merge(Component):
    """Adds the layer `found`, from the taggers' layers."""

    merge: str = AVERAGE  # which a reranker refines, or a rule of SET_RULES
    threshold: float = THRESHOLD
    reranker: Reranker | None = None
    thresholds: Mapping[str, float] = field(default_factory=dict)  # of the types that have their own
    # Not stored:
    shown: Sequence[str] | None = None  # all, if empty; None is as the taggers were asked
    least: float | None = None  # the user's threshold, which holds for any rule
    rule: Rule | None = None  # the user's rule
    layers: Callable[[Batch], sources.Sources] = sources.of_taggers

    def annotate(self, batch: Batch) -> None:
        layers = self.layers(batch)
        least = self.threshold if self.least is None else self.least
        thresholds = defaultdict(lambda: least, self.thresholds if self.least is None else {})
        shown: Container[str] | None = self.shown or None
        if not (rule := self.rule or SET_RULES.get(self.merge)):
            table, asked = sources.candidates(layers)
            shown = asked if self.shown is None else shown
        hides_genes = shown is not None and VARIANT in shown and GENE not in shown
        if rule:
            found = combine(rule, batch, layers, self.least or 0)
        elif self.reranker and (fitting := self.reranker.fitting(table)):
            found = self.reranker.best(fitting, batch, thresholds, None if hides_genes else shown)
        else:
            found = table.best(thresholds)
        if hides_genes and GENE in found.type_names:
            batch.add_layer(UNSHOWN_GENES, LayerTable(lambda: found.only({GENE})))
        batch.add_layer(FOUND, LayerTable(lambda: found.only(shown)))

    @classmethod
    def fit(cls, examples: Examples) -> Self:
        from genepipe.pipeline.choosing import fit_choice

        recipe = examples.recipe
        reranker, threshold, thresholds = fit_choice(examples)
        rule = recipe.merge or ("union" if recipe.by_best_path else AVERAGE)
        return cls(rule, threshold, reranker, thresholds)

    @classmethod
    def restore(cls, settings: Settings, arrays: Arrays, earlier: Mapping[type, Any]) -> Self:
        policy, reranker = settings["policy"], None
        thresholds = dict(policy.get("thresholds", {}))
        if policy["merge"] not in (AVERAGE, *SET_RULES) or not all(0 <= own <= 1 for own in thresholds.values()):
            raise ValueError("an impossible merge rule or threshold")
        if settings["reranker"] is not None:
            reranker = Reranker(settings["reranker"], part("reranker", arrays), earlier[Tag].taggers)
        return cls(policy["merge"], policy["threshold"], reranker, thresholds)

    def stored(self) -> Stored:
        settings, arrays = (self.reranker.settings, self.reranker.arrays) if self.reranker else (None, {})
        policy = {"merge": self.merge, "threshold": self.threshold, "thresholds": self.thresholds}
        return {"reranker": settings, "policy": policy}, nested("reranker", arrays)


@dataclass(frozen=True)
class Repair(Component):
    pair_brackets: bool = True  # False for free labels, such as parts of speech

    def annotate(self, batch: Batch) -> None:
        if self.pair_brackets:
            repair(batch)

    @classmethod
    def fit(cls, examples: Examples) -> Self:
        return cls(not examples.recipe.plain)

    @classmethod
    def restore(cls, settings: Settings, arrays: Arrays, earlier: Mapping[type, Any]) -> Self:
        return cls(bool(settings["policy"]["pair_brackets"]))

    def stored(self) -> Stored:
        return {"policy": {"pair_brackets": self.pair_brackets}}, {}


@dataclass(frozen=True)
class Link(Component):
    """Gives ids to the mentions that were found, and leaves the input's own annotations alone."""

    by_default: bool = False
    linker: Linker | None = None  # indexes are files of their own, which `Pipeline.linking` opens

    def annotate(self, batch: Batch) -> None:
        if self.linker:
            self.linker.annotate(batch if batch.layers else [document for document in batch if document.found])

    @classmethod
    def fit(cls, examples: Examples) -> Self:
        return cls(examples.recipe.link)

    @classmethod
    def restore(cls, settings: Settings, arrays: Arrays, earlier: Mapping[type, Any]) -> Self:
        return cls(bool(settings["policy"]["link"]))

    def stored(self) -> Stored:
        return {"policy": {"link": self.by_default}}, {}


@dataclass(frozen=True)
class Parse(Component):
    """Follows a tagging model when trees are wanted too. A parser is a model of its own, and is stored as one."""

    parser: Parser

    def annotate(self, batch: Batch) -> None:
        self.parser.annotate(batch)


COMPONENTS: Sequence[type[Component]] = (Tokenize, Featurize, Tag, Merge, Repair, Link)
