"""A window network: scores = max(Σ over offsets of embedding · window + offsets, 0) · layer + biases.

A token's embedding is the summed weights of its features at offset 0. Any other features add to the hidden units as
they are. The scores are those of a CRF without transition weights, in which O scores 0.
"""

from typing import Any

import numpy as np

from genepipe.core import Floats, Indices
from genepipe.core.model_file import Arrays, checked
from genepipe.tagging.decoding import _network
from genepipe.tagging.decoding.decoder import Decoder
from genepipe.tagging.decoding.lattice import Chain, Lattice, with_posteriors
from genepipe.tagging.decoding.states import PLAIN, States, TokenSpans

OFFSETS = (-2, -1, 0, 1, 2)
ROLES = "BIES"
_LANES = 8
_LARGEST_WEIGHT = 1e4


def score_columns(states: States) -> tuple[Indices, int]:
    """Each state's column among the scores, −1 for O, and their number. A role's types lie side by side, in lanes."""
    if states.scheme == PLAIN:
        return states.type_of, len(states)
    lanes = len(states.types) + -len(states.types) % _LANES
    roles = np.array([ROLES.find(name[0]) for name in states.names], np.int32)
    return np.where(roles < 0, -1, roles * lanes + states.type_of).astype(np.int32), len(ROLES) * lanes


class NetworkDecoder(Decoder):
    kind = "network"

    def __init__(self, settings: dict[str, Any], arrays: Arrays) -> None:
        super().__init__(settings, arrays)
        states = States.of(PLAIN if settings["scheme"] == PLAIN else "bioes", self.types)
        self.chain = Chain(states, np.zeros(states.allowed.shape, np.float32))
        self.columns, width = score_columns(states)
        self.offsets = checked(arrays, "offsets", np.float32, None)
        self.outputs = hidden = len(self.offsets)
        self.window = checked(arrays, "window", np.float32, len(OFFSETS), hidden, hidden)
        self.layer = checked(arrays, "layer", np.float32, hidden, width)
        self.biases = checked(arrays, "biases", np.float32, width)
        if not (hidden and self.types and all((np.abs(array) < _LARGEST_WEIGHT).all() for array in arrays.values())):
            raise ValueError("the network has an impossible size or weight")

    @property
    def width(self) -> int:
        return len(self.biases)

    @property
    def has_lanes(self) -> bool:
        """Whether its scores are by role, and not by state."""
        return self.width != len(self.columns)

    def lattice(self, scores: Floats, bounds: Indices) -> Lattice:
        return Lattice(self.chain, np.where(self.columns < 0, np.float32(0), scores.take(self.columns, axis=1)), bounds)

    def likely_spans(self, scores: Floats, bounds: Indices, floor: float) -> tuple[TokenSpans, Floats]:
        """As the lattice gives them, in a fraction of the time."""
        if self.chain.states.scheme == PLAIN:
            return super().likely_spans(scores, bounds, floor)
        if scores.shape != (bounds.item(-1), self.width) or (len(scores) and scores.strides[1] != 4):
            raise ValueError("the scores do not fit the network")
        return with_posteriors(_network.spans(scores, bounds, len(self.types), floor))
