from genepipe.core import Floats, Indices

class Judge:
    def __init__(
        self,
        first: Floats,
        offsets: Floats,
        second: Floats,
        biases: Floats,
        rank_weights: Floats,
        vetoes: Floats,
        learned: list[bool],
    ) -> None: ...
    def rate(self, evidence: Floats, places: Indices, spans: Indices, posteriors: Floats, ratings: Floats) -> None: ...
