"""Rebuild `bc2gm`, and print its cross-validated scores. The other taggers borrow its lexicon and word vectors."""

import numpy as np
from tagger_parts import THREADS, bc2gm_offsets, bc2gm_training, build_resources, save, variants

from genepipe.pipeline.reranked import Member, Plan, train_reranked
from genepipe.scoring import score_bc2gm
from genepipe.tagging.features.feature_set import FeatureSet
from genepipe.tagging.features.featurizer import Featurizer
from genepipe.tagging.learners.interface import Options
from genepipe.tagging.model import Policy
from genepipe.tagging.training.corpus import Corpus


def main() -> None:
    documents, alternatives = bc2gm_training()
    gold = [document.given for document in documents]
    everything, options = np.ones(len(documents), np.bool_), Options(l2=1.2, iterations=60, threads=THREADS)
    plan = Plan(
        Corpus(documents, Featurizer(FeatureSet.load("standard"), build_resources())),
        ["gene"],
        [
            Member(variants(documents, alternatives, min), everything, options),
            Member(variants(documents, alternatives, max), everything, options),
            Member(gold, everything, options, backward=True),
        ],
        judged=everything,
        # The confidence is that the official scorer accepts a span. Among rivals, being the exact form counts too.
        answers=[[own + others for own, others in zip(gold, alternatives, strict=True)], gold],
        rank_weights=[0.65, 0.35],
        policy=Policy(threshold=0.45),
        most_features=220_000,
    )
    model, tagged = train_reranked(plan, print)
    save(model, "bc2gm", "BioCreative II Gene Mention, training part (Tanabe, Smith and Wilbur, NLM; public domain)")
    score = score_bc2gm(tagged, bc2gm_offsets("GENE.eval"), bc2gm_offsets("ALTGENE.eval"))
    assert score.exact is not None
    print(
        f"cross-validated: official F {score.f1:.2f}, exact F {score.exact.f1:.2f}, calibration error {score.ece:.3f}"
    )


if __name__ == "__main__":
    main()
