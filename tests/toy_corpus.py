"""A small made-up corpus of drugs and diseases, which any learner should master."""

import random

from genepipe.core import GIVEN, Document, Layer
from genepipe.core.labels import spans_from_labels
from genepipe.pipeline import train as training
from genepipe.pipeline.examples import Examples
from genepipe.tagging.features.feature_set import FeatureSet
from genepipe.tagging.features.featurizer import Featurizer
from genepipe.tagging.training.corpus import Corpus

FEATURES = ("word[-1..1]", "suffix3", "shape")
TYPES = ["disease", "drug"]
_FRAMES = (
    "We gave drug to patients with disease .",
    "drug did not prevent disease",
    "disease improved after drug and drug .",
    "In disease , the dose of drug was halved .",
    "No patient left the trial .",
    "drug",
)


def sentences(count, seed=0, noise=0.0):
    """Lists of (word, label). With `noise`, that share of the mentions is not labelled."""
    chance = random.Random(seed)

    def stem():
        return "".join(chance.choices("bdfklmrst", k=2)) + chance.choice("aeo")

    def words(slot):
        if slot == "drug":
            return [stem() + chance.choice(["mycin", "azole"]), *["sulfate"] * (chance.random() < 0.3)]
        if slot == "disease":
            return [*chance.choice([[], ["acute"], ["chronic", "renal"]]), stem() + "itis"]
        return [slot]

    def labelled(slot):
        outside = slot not in TYPES or chance.random() < noise
        return [(word, "O" if outside else f"{'I' if n else 'B'}-{slot}") for n, word in enumerate(words(slot))]

    return [[pair for slot in chance.choice(_FRAMES).split() for pair in labelled(slot)] for _ in range(count)]


def conll(count, seed=0, noise=0.0):
    return "".join("".join(f"{w}\t{label}\n" for w, label in rows) + "\n" for rows in sentences(count, seed, noise))


def documents(count, seed=0, noise=0.0):
    made = []
    for number, rows in enumerate(sentences(count, seed, noise)):
        document = Document.from_words(str(number), [[word for word, _ in rows]])
        edges, spans = document.words.tolist(), spans_from_labels([label for _, label in rows])
        document.layers[GIVEN] = Layer([document.mention(edges[a][0], edges[b - 1][1], kind) for a, b, kind in spans])
        made.append(document)
    return made


def featurizer(*lines):
    return Featurizer(FeatureSet.parse(*lines or FEATURES))


def train(*arguments, **settings):
    return training.train(Examples(*arguments, **settings))


def problem(count=60, noise=0.1, features=(), **labelling):
    corpus = Corpus(documents(count, noise=noise), featurizer(*features))
    return corpus.problem(corpus.spans(TYPES), TYPES, **labelling)
