"""Scoring predictions against gold annotations. Rates are in percent."""

from genepipe.scoring.counts import Counts
from genepipe.scoring.mentions import Pair, Score
from genepipe.scoring.schemes import score_bc2gm, score_documents

__all__ = ["Counts", "Pair", "Score", "score_bc2gm", "score_documents"]
