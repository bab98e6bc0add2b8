"""The dense layers of a model's networks, side by side. Any other tagger's scores pass through them unchanged."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from genepipe.core import Floats
from genepipe.nn._kernels import Matrix
from genepipe.nn.layers import PANEL
from genepipe.tagging.decoding.decoder import Decoder
from genepipe.tagging.decoding.network import OFFSETS, NetworkDecoder


class Head(NamedTuple):
    """scores = max(sums, floors) · layer + biases"""

    floors: Floats
    layer: Matrix
    biases: Floats


def network_layers(decoders: Sequence[Decoder], width: int) -> tuple[Matrix, Head] | tuple[None, None]:
    """The matrix that turns a row of `width` weights into a row for each offset, and the head."""
    if not any(isinstance(decoder, NetworkDecoder) for decoder in decoders):
        return None, None
    scores = sum(decoder.width for decoder in decoders)
    spread, layer = np.zeros((width, len(OFFSETS), width), np.float32), np.zeros((width, scores), np.float32)
    floors, biases = np.full(width, -np.inf, np.float32), np.zeros(scores + -scores % PANEL, np.float32)
    first = column = 0
    for decoder in decoders:
        own, columns = slice(first, first + decoder.outputs), slice(column, column + decoder.width)
        if isinstance(decoder, NetworkDecoder):
            spread[own, :, own], layer[own, columns] = decoder.window.transpose(1, 0, 2), decoder.layer
            # max(x + b, 0) = max(x, −b) + b
            floors[own], biases[columns] = (
                -decoder.offsets,
                decoder.biases + decoder.offsets.astype(np.float64) @ decoder.layer,
            )
        else:
            spread[own, OFFSETS.index(0), own] = layer[own, columns] = np.eye(decoder.outputs)
        first, column = own.stop, columns.stop
    return Matrix(spread.reshape(width, -1)), Head(floors, Matrix(layer), biases)
