from genepipe.core import Floats, Indices
from genepipe.core.candidates import CandidateTable
from genepipe.core.key_index import Keys
from genepipe.core.text.tokenizer import Tokens
from genepipe.tagging.features.lexicon import Lexicon

class Evidence:
    wanted: Indices
    means: Floats
    def __init__(
        self,
        table: CandidateTable,
        tokens: Tokens,
        facts: Keys,
        own_facts: Keys,
        lexicon: Lexicon,
        defined: Indices,
        shown: list[bool],
    ) -> None: ...
    def rows(self, count: int) -> Floats: ...
