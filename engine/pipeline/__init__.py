"""The list of components that a model is: running it, and training it from a recipe."""

from genepipe.pipeline.model import Pipeline
from genepipe.pipeline.tagger import Tagger

__all__ = ["Pipeline", "Tagger"]
