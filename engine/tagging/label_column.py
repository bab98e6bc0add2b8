"""One tagger's labels as a column for another: parts of speech, or a first pass."""

from __future__ import annotations

from typing import Any

from genepipe.core import Column
from genepipe.core.model_file import Arrays
from genepipe.core.text.tokenizer import TokenBatch
from genepipe.tagging.features.context_attributes import of_batch
from genepipe.tagging.features.word_attributes import WordAttribute
from genepipe.tagging.model import TaggerModel


class LabelColumn:
    def __init__(self, settings: dict[str, Any], arrays: Arrays) -> None:
        self.settings, self.arrays = settings, arrays
        self._model = TaggerModel.restore(settings["model"], arrays)
        if self._model.featurizer.input_columns:
            raise ValueError("a tagger inside another cannot read columns of the input")
        self.word_attributes: dict[str, WordAttribute] = {}
        self.context_attributes = {str(settings["column"]): of_batch(self._labels)}

    @classmethod
    def of(cls, column: str, model: TaggerModel) -> LabelColumn:
        settings, arrays = model.stored()
        return cls({"column": column, "model": settings}, arrays)

    def _labels(self, batch: TokenBatch) -> Column:
        decoder, scores = next(self._model.members(self._model.scorer.from_tokens(batch, {})[0]))
        lattice = decoder.lattice(scores, batch.sentence_bounds)
        return Column(lattice.chain.states.names, decoder.best_path(scores, lattice))
