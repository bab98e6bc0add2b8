"""Rebuild `jnlpba`, and print its cross-validated score. Build `bc2gm` first."""

import numpy as np
from tagger_parts import CORPORA, THREADS, save

from genepipe import formats
from genepipe.pipeline.reranked import Member, Plan, train_reranked
from genepipe.pipeline.resources import featurizer_for
from genepipe.scoring import score_documents
from genepipe.tagging.features.feature_set import FeatureSet
from genepipe.tagging.features.lexicon import Lexicon
from genepipe.tagging.learners.interface import Options
from genepipe.tagging.model import Policy
from genepipe.tagging.training.corpus import Corpus
from genepipe.vocabulary.names import public_sources


def main() -> None:
    documents = list(formats.read(CORPORA / "jnlpba/train.iob2"))
    gold, everything = [document.given for document in documents], np.ones(len(documents), np.bool_)
    sources = public_sources(CORPORA / "lexicons")
    lexicon = Lexicon.build({name: sources[name] for name in ("human", "family", "protein")})  # the corpus is human
    plan = Plan(
        Corpus(documents, featurizer_for(FeatureSet.load("phrases"), [lexicon])),
        sorted({mention.type for mentions in gold for mention in mentions}),
        [
            Member(gold, everything, Options(l2=1.5, iterations=70, threads=THREADS)),
            Member(gold, everything, Options("maxent", l2=1.0, iterations=60, threads=THREADS), backward=True),
        ],
        judged=everything,
        answers=[gold],
        rank_weights=[1],
        policy=Policy(threshold=0.4),
        most_features=120_000,
        folds=3,
    )
    model, tagged = train_reranked(plan, print)
    save(model, "jnlpba", "JNLPBA 2004, training part (GENIA Project)")
    score = score_documents(tagged)
    print(f"cross-validated: F {score.f1:.2f}, calibration error {score.ece:.3f}")


if __name__ == "__main__":
    main()
