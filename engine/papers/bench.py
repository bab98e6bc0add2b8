"""A corpus on which systems are trained, each at most once, and then run as `genepipe tag` runs them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from msgspec import structs

from genepipe import formats
from genepipe.core import FOUND, Document, Layer
from genepipe.core.batch import Batch
from genepipe.papers.workspace import Workspace
from genepipe.pipeline import Pipeline
from genepipe.pipeline.components import Featurize, Tag, Tokenize
from genepipe.pipeline.corpus_files import add_bc2gm_answers
from genepipe.pipeline.examples import Examples
from genepipe.pipeline.recipe import Member, Recipe
from genepipe.pipeline.resources import featurizer_for
from genepipe.pipeline.train import official_score, provenance, train
from genepipe.scoring import Score, score_documents
from genepipe.scoring.files import read_ids, read_with
from genepipe.tagging.features.feature_set import FeatureSet
from genepipe.tagging.merging.repair import repair
from genepipe.tagging.training.corpus import annotations as forms_of

_JNLPBA_DEVELOPMENT = 10  # the last tenth of the training abstracts


class System(NamedTuple):
    name: str
    features: tuple[str, ...]  # the lines of a feature file
    recipe: Recipe
    without: str | None = None  # a template to leave out

    @classmethod
    def of(cls, name: str, feature_set: str, member: Member, **settings: Any) -> System:
        return cls(name, (f"include {feature_set}",), Recipe([member], **settings))

    def varied(self, suffix: str, *lines: str, **changes: Any) -> System:
        """With more lines of features, or other settings for its tagger."""
        recipe = structs.replace(self.recipe, tagger=[structs.replace(self.recipe.tagger[0], **changes)])
        return System(f"{self.name}-{suffix}", (*self.features, *lines), recipe)


def trained(workspace: Workspace, system: System, documents: list[Document]) -> Pipeline:
    features = FeatureSet.parse(*system.features)
    features.templates = {t: scale for t, scale in features.templates.items() if str(t) != system.without}
    featurizer, member = featurizer_for(features), system.recipe.tagger[0]

    def write(path: Path) -> None:
        train(Examples(documents, featurizer, system.recipe, jobs=workspace.jobs)).save(path)

    learned = [forms_of(document, member.mentions) for document in documents]
    settings = provenance(documents, member), learned, system.recipe, features.settings(), featurizer.stream_names
    return Pipeline.load(workspace.file(system.name, ".model", settings, write))


class Bench:
    def __init__(
        self, workspace: Workspace, training: list[Document], evaluation: list[Document], scorer: Callable[..., Score]
    ) -> None:
        self.workspace, self._scorer = workspace, scorer
        self.training, self.evaluation = workspace.limited(training), workspace.limited(evaluation)
        self._layers: dict[str, list[Layer]] = {}

    def layers(self, system: System, nbest: int = 0, threshold: float | None = None) -> list[Layer]:
        """Its best path for each document, or with a `threshold` the spans whose posterior reaches that."""
        if (key := repr((system, nbest, threshold))) not in self._layers:
            model = trained(self.workspace, system, self.training)
            tag = model.changed(Tag, viterbi=threshold is None, threshold=threshold, nbest=nbest)[Tag]
            (layer,) = Pipeline([model[Tokenize], model[Featurize], tag]).run(self.evaluation).layers.values()
            self._layers[key] = layer.objects()
        return self._layers[key]

    def output(self, system: System, threshold: float | None = None) -> list[Layer]:
        return self.paired(self.layers(system, threshold=threshold))

    def paired(self, found: Sequence[Layer]) -> list[Layer]:
        """With the brackets repaired."""
        repair(Batch(documents := self._tagged(found)))
        return [document.layers[FOUND] for document in documents]

    def score(self, found: Sequence[Layer]) -> Score:
        return self._scorer(self._tagged(found))

    def _tagged(self, found: Sequence[Layer]) -> list[Document]:
        return [replace(d, layers={**d.layers, FOUND: layer}) for d, layer in zip(self.evaluation, found, strict=True)]


@cache  # so that a workspace's tables share the corpus and the predictions
def bc2gm_bench(workspace: Workspace) -> Bench:
    def read(part: str) -> list[Document]:
        names = f"{part}.in", "GENE.eval", "ALTGENE.eval"
        text, gold, alternatives = (workspace.corpus_file(f"bc2gm/{part}/{name}") for name in names)
        add_bc2gm_answers(documents := list(formats.read(text, "bc2gm")), gold, alternatives)
        return documents

    if not workspace.development:
        return Bench(workspace, read("train"), read("test"), official_score)
    whole, held = read("train"), read_with(read_ids, workspace.corpus_file("bc2gm/devel.ids"))
    return Bench(workspace, [d for d in whole if d.id not in held], [d for d in whole if d.id in held], official_score)


@cache
def jnlpba_bench(workspace: Workspace) -> Bench:
    whole, scorer = workspace.documents("jnlpba/train.iob2"), partial(score_documents, scheme="conll")
    if not workspace.development:
        return Bench(workspace, whole, workspace.documents("jnlpba/test.iob2"), scorer)
    cut = len(whole) - len(whole) // _JNLPBA_DEVELOPMENT
    return Bench(workspace, whole[:cut], whole[cut:], scorer)
