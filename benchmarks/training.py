"""CPU time to train one CRF on BC2GM, beside python-crfsuite on the same features, labels, penalty and iterations.

    GENEPIPE_DATA=DIR python benchmarks/training.py

genepipe's time runs from the sentences to the weights. CRFsuite's is that of its training call alone: it gets the
features for free. The development sentences are held out, and both models are scored on them by their best path.
"""

import argparse
import os
import tempfile
import time
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"

from msgspec.structs import replace

from genepipe.papers.bench import bc2gm_bench
from genepipe.papers.workspace import Workspace
from genepipe.pipeline import Pipeline, Tagger
from genepipe.pipeline.components import Featurize, Link, Merge, Repair, Tag, Tokenize
from genepipe.pipeline.resources import featurizer_for
from genepipe.tagging.features.feature_set import FeatureSet
from genepipe.tagging.learners import crf_crfsuite
from genepipe.tagging.learners.interface import Fitted, Options, fit
from genepipe.tagging.training.corpus import Corpus


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--features", default="F2-O")
    parser.add_argument("--scheme", default="bio")
    parser.add_argument("--iterations", type=int, default=Options().limit)
    args = parser.parse_args()
    bench = bc2gm_bench(Workspace(Path(os.environ["GENEPIPE_DATA"], "corpora"), Path(), development=True))
    options = Options(iterations=args.iterations, parameters={"tolerance": 0})

    def show(name: str, seconds: float, iterations: int, loss: float, fitted: Fitted) -> None:
        best_path = Tag(corpus.taggers([fitted], quantize=False), viterbi=True)
        model = Pipeline([Tokenize(), Featurize(corpus.featurizer), best_path, Merge("union"), Repair(), Link()])
        documents = list(Tagger(model).pipe(document.text for document in bench.evaluation))
        score = bench.score([document.layers["found"] for document in documents])
        figures = f"loss {loss:.0f}  development F {score.f1:.2f} (exact {score.exact.f1:.2f})"
        print(f"{name:9}{seconds:7.1f} CPU s  {iterations} iterations  {figures}", flush=True)

    losses: list[float] = []

    start = time.process_time()
    corpus = Corpus(bench.training, featurizer_for(FeatureSet.load(args.features)))
    problem = corpus.problem(corpus.spans(["gene"]), ["gene"], scheme=args.scheme)
    fitted = fit(problem, options, lambda progress: losses.append(progress.loss))
    ours = time.process_time() - start
    show("genepipe", ours, len(losses), losses[-1], fitted)

    states = problem.states(args.scheme)
    trainer = crf_crfsuite.loaded_trainer(problem, states, replace(options, algorithm="crf-crfsuite"))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model")
        start = time.process_time()
        trainer.train(str(path))
        theirs = time.process_time() - start
        last = trainer.logparser.last_iteration
        show(
            "CRFsuite", theirs, last["num"], last["loss"], crf_crfsuite.imported(path, states, problem.design.features)
        )
    print(f"genepipe takes {ours / theirs:.3f} of CRFsuite's time")


if __name__ == "__main__":
    main()
