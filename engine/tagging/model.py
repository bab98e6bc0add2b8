"""A tagging model is a bundle: tokenizer settings, features, taggers, a merge rule and post-processing."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any

from genepipe.core.model_file import Arrays, ModelFile, nested, part, write_model
from genepipe.tagging.decoding.decoder import Decoder, restore_decoder
from genepipe.tagging.decoding.lattice import Floats
from genepipe.tagging.features.featurizer import Featurizer
from genepipe.tagging.merging.rules import SET_RULES
from genepipe.tagging.reranking.reranker import Reranker
from genepipe.tagging.scorer import Scorer
from genepipe.tagging.weights import WeightTable

KIND = "tagger"
AVERAGE = "average"


@dataclass(frozen=True)
class Policy:
    """What the stages do when they are given no flags."""

    keep_words: bool = False  # tag the input's own tokens, if it has any, and do not cut them finer
    viterbi: bool = False  # a layer's mentions are its best path, and not its likeliest spans
    merge: str = AVERAGE  # or a rule of SET_RULES; a reranker refines the average
    threshold: float = 0.4
    pair_brackets: bool = True
    link: bool = False  # give the mentions gene ids
    floor: float = 0.01  # the least posterior of a candidate

    def __post_init__(self) -> None:
        if self.merge not in (AVERAGE, *SET_RULES) or not (0 <= self.threshold <= 1 and 1e-4 <= self.floor <= 1):
            raise ValueError("an impossible merge rule, threshold or floor")


@dataclass(frozen=True, eq=False)
class TaggerModel:
    featurizer: Featurizer
    weights: WeightTable
    decoders: Sequence[Decoder]  # the forward ones first
    policy: Policy = field(default_factory=Policy)
    reranker: Reranker | None = None
    provenance: dict[str, Any] = field(default_factory=dict)
    checksum: str = ""

    @classmethod
    def load(cls, model: str | os.PathLike[str], *, snapshot: bool = False) -> TaggerModel:
        file = ModelFile.open(model, KIND, snapshot=snapshot)
        with file.validating():
            return cls.restore(file.settings, file.arrays, provenance=file.provenance, checksum=file.checksum)

    @classmethod
    def restore(cls, settings: dict[str, Any], arrays: Arrays, **identity: Any) -> TaggerModel:
        featurizer = Featurizer.restore(settings["features"], part("resources", arrays))
        decoders = [restore_decoder(own, part(f"decoder{n}", arrays)) for n, own in enumerate(settings["decoders"])]
        if not decoders:
            raise ValueError("it has no tagger")
        outputs = sum(decoder.outputs for decoder in decoders)
        weights = WeightTable(part("weights", arrays), outputs, len(featurizer.features.templates))
        reranker = None
        if settings["reranker"] is not None:
            reranker = Reranker(settings["reranker"], part("reranker", arrays), featurizer.resources, len(decoders))
        return cls(featurizer, weights, decoders, Policy(**settings["policy"]), reranker, **identity)

    def stored(self) -> tuple[dict[str, Any], Arrays]:
        features, resources = self.featurizer.stored()
        settings = {
            "features": features,
            "decoders": [decoder.settings for decoder in self.decoders],
            "policy": asdict(self.policy),
            "reranker": self.reranker.settings if self.reranker else None,
        }
        arrays = nested("resources", resources) | nested("weights", self.weights.arrays)
        for number, decoder in enumerate(self.decoders):
            arrays |= nested(f"decoder{number}", decoder.arrays)
        return settings, arrays | nested("reranker", self.reranker.arrays if self.reranker else {})

    def save(self, path: str | os.PathLike[str]) -> None:
        settings, arrays = self.stored()
        write_model(path, KIND, settings, self.provenance, arrays)

    @cached_property
    def scorer(self) -> Scorer:
        return Scorer(self.featurizer, self.weights, self.reranker.describer.facts if self.reranker else None)

    def members(self, scores: Floats, backward: bool | None = None) -> Iterator[tuple[Decoder, Floats]]:
        """The taggers of one direction, or of both, each with its part of the scores."""
        column = 0
        for decoder in self.decoders:
            if backward in (None, decoder.backward):
                yield decoder, scores[:, column : column + decoder.outputs]
            column += decoder.outputs
