"""How authors write the names of cell lines."""

from genepipe.entities.spelling import Spelling, words

SPELLING = Spelling(wrapping=words("cell cells line lines human mouse murine rat"), bag_words=0)
