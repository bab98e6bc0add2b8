"""One tagger's labels as a column for another: parts of speech, or a first pass."""

from __future__ import annotations

from typing import Any

from genepipe.core import Column
from genepipe.core.model_file import Arrays, nested, part
from genepipe.core.text.tokenizer import Tokens
from genepipe.tagging.features.featurizer import Featurizer
from genepipe.tagging.features.word_attributes import WordAttribute
from genepipe.tagging.scorer import floats
from genepipe.tagging.taggers import Taggers


class LabelColumn:
    def __init__(self, settings: dict[str, Any], arrays: Arrays) -> None:
        self.settings, self.arrays = settings, arrays
        featurizer = Featurizer.restore(settings["model"]["features"], part("resources", arrays))
        if featurizer.input_columns:
            raise ValueError("a tagger inside another cannot read columns of the input")
        self._taggers = Taggers.restore(settings["model"], arrays, featurizer)
        self.word_attributes: dict[str, WordAttribute] = {}
        self.context_attributes = {str(settings["column"]): self._labels}

    @classmethod
    def of(cls, column: str, taggers: Taggers) -> LabelColumn:
        (features, resources), (settings, arrays) = taggers.featurizer.stored(), taggers.stored()
        return cls(
            {"column": column, "model": {"features": features, **settings}},
            {**nested("resources", resources), **arrays},
        )

    def _labels(self, tokens: Tokens) -> Column:
        decoder = self._taggers.decoders[0]
        scores = floats(self._taggers.scorer.from_tokens(tokens, {}))[:, : decoder.width]
        return decoder.best_labels(scores, tokens.sentence_bounds)
