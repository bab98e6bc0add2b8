"""What a trained tagger does with the summed weights of each token's features."""

from __future__ import annotations

from dataclasses import replace
from importlib import import_module
from typing import Any, ClassVar

import numpy as np

from genepipe.core import Column, Floats, Indices
from genepipe.core.model_file import Arrays, checked
from genepipe.tagging.decoding.lattice import Chain, Lattice
from genepipe.tagging.decoding.states import States, TokenSpans

# A stored decoder's kind, and the class that restores it.
_KINDS = {
    "crf": ("decoder", "CrfDecoder"),
    "free-crf": ("decoder", "FreeCrfDecoder"),
    "network": ("network", "NetworkDecoder"),
    "memm": ("memm", "MemmDecoder"),
    "chunker": ("chunker", "ChunkerDecoder"),
}


class Decoder:
    """All learners end in one of these. `settings` hold at least the scheme, the types and the direction."""

    kind: ClassVar[str]
    outputs: int  # how many weights each feature has

    def __init__(self, settings: dict[str, Any], arrays: Arrays) -> None:
        self.settings, self.arrays = {**settings, "kind": self.kind}, arrays
        self.backward = bool(settings["backward"])
        self.types = [str(name) for name in settings["types"]]

    @property
    def width(self) -> int:
        """How many scores a token has. They are its summed weights, except in a network."""
        return self.outputs

    def likely_spans(self, scores: Floats, bounds: Indices, floor: float) -> tuple[TokenSpans, Floats]:
        return self.lattice(scores, bounds).span_posteriors(floor)

    def lattice(self, scores: Floats, bounds: Indices) -> Lattice:
        """The distribution over label sequences, for `scores` of shape (tokens, width)."""
        raise NotImplementedError

    def best_path(self, scores: Floats, lattice: Lattice) -> Indices:
        """The states of `lattice` that this tagger picks."""
        return lattice.viterbi()

    def best_labels(self, scores: Floats, bounds: Indices) -> Column:
        lattice = self.lattice(scores, bounds)
        return Column(lattice.chain.states.names, self.best_path(scores, lattice))

    def best_spans(self, scores: Floats, bounds: Indices) -> TokenSpans:
        lattice = self.lattice(scores, bounds)
        return lattice.chain.states.spans(self.best_path(scores, lattice), bounds)


class CrfDecoder(Decoder):
    kind = "crf"

    def __init__(self, settings: dict[str, Any], arrays: Arrays) -> None:
        super().__init__(settings, arrays)
        states = States.of(settings["scheme"], self.types, self.backward)
        self.outputs = len(states)
        self.chain = Chain(states, checked(arrays, "transitions", np.float32, len(states) + 1, len(states) + 1))

    @classmethod
    def of(cls, states: States, transitions: Floats) -> CrfDecoder:
        settings = {"scheme": states.scheme, "types": states.types, "backward": states.backward}
        return cls(settings, {"transitions": np.array(transitions, np.float32)})

    def lattice(self, scores: Floats, bounds: Indices) -> Lattice:
        return Lattice(self.chain, scores, bounds)


class FreeCrfDecoder(CrfDecoder):
    """As in CRFsuite, any label may follow any other, but only the `known` ones exist. A stray I opens a mention."""

    kind = "free-crf"

    def __init__(self, settings: dict[str, Any], arrays: Arrays) -> None:
        super().__init__(settings, arrays)
        known = np.append(checked(arrays, "known", np.bool_, self.outputs), True)
        if not known[:-1].any():
            raise ValueError("it has no label")
        self.chain = Chain(replace(self.chain.states, allowed=np.outer(known, known)), arrays["transitions"])


def restore_decoder(settings: dict[str, Any], arrays: Arrays) -> Decoder:
    module, name = _KINDS[settings["kind"]]
    decoder: Decoder = getattr(import_module(f"genepipe.tagging.decoding.{module}"), name)(settings, arrays)
    return decoder
