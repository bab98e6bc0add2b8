"""Running a tagging model: as one step, or as the stages of a pipe."""

from genepipe.tagging.tagger import Tagger

__all__ = ["Tagger"]
