"""A corpus on which systems are trained, each at most once, and then run as `genepipe tag` runs them."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from msgspec import structs

from genepipe import formats
from genepipe.core import FOUND, GIVEN, Document, Layer, Mention
from genepipe.core.batch import Batch
from genepipe.formats import bc2gm
from genepipe.formats.source import open_source
from genepipe.papers.workspace import Workspace
from genepipe.pipeline import Pipeline
from genepipe.pipeline.components import Featurize, Tag, Tokenize
from genepipe.pipeline.recipe import Recipe
from genepipe.pipeline.resources import featurizer_for
from genepipe.pipeline.train import provenance, train
from genepipe.scoring import score_bc2gm, score_documents
from genepipe.scoring.files import read_ids
from genepipe.scoring.mentions import Score
from genepipe.tagging.features.feature_set import FeatureSet
from genepipe.tagging.merging.repair import repair

_JNLPBA_DEVELOPMENT = 10  # the last tenth of the training abstracts
_Answers = dict[str, list[bc2gm.Offsets]]


@dataclass(frozen=True)
class System:
    name: str
    features: tuple[str, ...]  # the lines of a feature file
    recipe: Recipe
    without: str | None = None  # a template to leave out
    shortest: bool = False  # BC2GM: learn the shortest accepted form of each mention


class Bench:
    def __init__(self, workspace: Workspace, training: Sequence[Document], evaluation: Sequence[Document]) -> None:
        self.workspace = workspace
        self.training, self.evaluation = workspace.limited(training), workspace.limited(evaluation)
        self._layers: dict[str, list[Layer]] = {}

    def examples(self, system: System) -> list[Document]:
        return self.training

    def model(self, system: System) -> Pipeline:
        features, documents = FeatureSet.parse(*system.features), self.examples(system)
        features.templates = {t: scale for t, scale in features.templates.items() if str(t) != system.without}
        featurizer = featurizer_for(features)

        def write(path: Path) -> None:
            members = [structs.replace(member, threads=self.workspace.jobs) for member in system.recipe.tagger]
            train(documents, featurizer, structs.replace(system.recipe, tagger=members)).save(path)

        data = provenance(documents, system.recipe.tagger[0])
        settings = data, system.recipe, features.settings(), featurizer.stream_names
        return Pipeline.load(self.workspace.file(system.name, ".model", settings, write))

    def layers(self, system: System, nbest: int = 0, threshold: float | None = None) -> list[Layer]:
        """Its best path for each document, or with a `threshold` the spans whose posterior reaches that."""
        if (key := repr((system, nbest, threshold))) not in self._layers:
            model = self.model(system).changed(Tag, viterbi=threshold is None, threshold=threshold, nbest=nbest)
            (layer,) = Pipeline([model[Tokenize], model[Featurize], model[Tag]]).run(self.evaluation).layers.values()
            self._layers[key] = layer.objects()
        return self._layers[key]

    def tagged(self, found: Sequence[Layer]) -> list[Document]:
        documents = list(map(copy.copy, self.evaluation))
        for document, layer in zip(documents, found, strict=True):
            document.layers = {GIVEN: Layer(document.given), FOUND: layer}
        return documents


class Bc2gm(Bench):
    def __init__(self, workspace: Workspace) -> None:
        training, gold, self._alternatives = self._read(workspace, "train")
        if workspace.development:
            with open_source(workspace.corpus_file("bc2gm/devel.ids")) as source:
                held = set(read_ids(source))
            evaluation = [document for document in training if document.id in held]
            training = [document for document in training if document.id not in held]
            self._answers = gold, self._alternatives
        else:
            evaluation, gold, alternatives = self._read(workspace, "test")
            self._answers = gold, alternatives
        super().__init__(workspace, training, evaluation)

    @staticmethod
    def _read(workspace: Workspace, part: str) -> tuple[list[Document], _Answers, _Answers]:
        documents = list(formats.read(workspace.corpus_file(f"bc2gm/{part}/{part}.in"), "bc2gm"))
        answers = []
        for name in ("GENE", "ALTGENE"):
            with open_source(workspace.corpus_file(f"bc2gm/{part}/{name}.eval")) as source:
                answers.append(bc2gm.read_offsets(source))
        for document in documents:
            document.layers[GIVEN] = Layer(bc2gm.mentions_at(document, answers[0].get(document.id, [])))
        return documents, answers[0], answers[1]

    def examples(self, system: System) -> list[Document]:
        return list(map(self._shortened, self.training)) if system.shortest else self.training

    def _shortened(self, document: Document) -> Document:
        alternatives = bc2gm.mentions_at(document, self._alternatives.get(document.id, []))

        def shortest(gold: Mention) -> Mention:
            forms = (gold, *(m for m in alternatives if m.start < gold.end and gold.start < m.end))
            return min(forms, key=lambda mention: len(mention.text))

        return replace(document, layers={GIVEN: Layer(list(map(shortest, document.given)))})

    def paired(self, found: Sequence[Layer]) -> list[Layer]:
        """With the brackets repaired."""
        documents = self.tagged(found)
        repair(Batch(documents))
        return [document.layers[FOUND] for document in documents]

    def score(self, found: Sequence[Layer]) -> Score:
        return score_bc2gm(self.tagged(found), *self._answers, ids={document.id for document in self.evaluation})


class Jnlpba(Bench):
    def __init__(self, workspace: Workspace) -> None:
        training = list(formats.read(workspace.corpus_file("jnlpba/train.iob2"), "conll"))
        if workspace.development:
            cut = len(training) - len(training) // _JNLPBA_DEVELOPMENT
            training, evaluation = training[:cut], training[cut:]
        else:
            evaluation = list(formats.read(workspace.corpus_file("jnlpba/test.iob2"), "conll"))
        super().__init__(workspace, training, evaluation)

    def score(self, found: Sequence[Layer]) -> Score:
        return score_documents(self.tagged(found), scheme="conll")


# One for each workspace, so that its tables share the corpus and the predictions.
bc2gm_bench, jnlpba_bench = cache(Bc2gm), cache(Jnlpba)
