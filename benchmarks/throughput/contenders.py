"""Our models and their peers, each set up as a function of some texts or sentences."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import joblib

import sklearn_senna as senna

from . import work

HUB_TAGGER = "dslim/bert-base-NER"


class Contender(NamedTuple):
    # From the folder of models and a number of cores to the function that is timed.
    set_up: Callable[[Path, int], Callable]
    # From texts to what that function takes, which is not timed.
    prepare: Callable[[list[str]], list] = list
    step: int = 1  # a slow one is timed on one text in so many


def _fitted(name: str, folder: Path, n_jobs: int) -> senna.SennaTagger:
    if name in senna.list_pretrained():
        return senna.load_pretrained(name).set_params(n_jobs=n_jobs)
    return joblib.load(work.model_path(folder, name)).set_params(n_jobs=n_jobs)


def _predicting(name: str) -> Contender:
    return Contender(lambda *how: _fitted(name, *how).predict, work.sentences)


def _extracting(name: str) -> Contender:
    return Contender(lambda *how: partial(senna.extract, _fitted(name, *how)))


def _crfsuite(folder: Path, n_jobs: int) -> Callable:
    return joblib.load(work.model_path(folder, "CRFsuite")).predict


def _crfsuite_features(texts: list[str]) -> list:
    from pycrfsuite import ItemSequence

    from ..crfsuite import sentence_features

    return [ItemSequence(sentence_features(words)) for words in work.sentences(texts)]


def _crfsuite_alone(folder: Path, n_jobs: int) -> Callable:
    crf = joblib.load(work.model_path(folder, "CRFsuite")).crf_
    return lambda sequences: list(map(crf.predict_single, sequences))


def _spacy(name: str, folder: Path, n_jobs: int) -> Callable:
    import spacy

    nlp = spacy.load(name, enable=["ner"])
    return lambda texts: [doc.ents for doc in nlp.pipe(texts, batch_size=32)]


def _hub(folder: Path, n_jobs: int) -> Callable:
    import torch

    torch.set_num_threads(n_jobs)
    return partial(senna.extract, senna.HubTagger(HUB_TAGGER, precision="int8"))


def _teacher(folder: Path, n_jobs: int) -> Callable:
    import torch

    torch.set_num_threads(n_jobs)
    return joblib.load(work.model_path(folder, "teacher")).predict


def _presidio(folder: Path, n_jobs: int) -> Callable:
    """Its engine for batches is its fastest way."""
    from presidio_analyzer import BatchAnalyzerEngine

    from ..redaction import presidio_engine

    engine = BatchAnalyzerEngine(presidio_engine())
    return lambda texts: engine.analyze_iterator(texts, "en", batch_size=32)


CONTENDERS = {
    "defaults, predict": _predicting("defaults"),
    "ACCURATE, predict": _predicting("ACCURATE"),
    "student, predict": _predicting("student"),
    "teacher, predict": Contender(_teacher, work.sentences, 400),
    "CRFsuite": Contender(_crfsuite, work.sentences, 10),
    "CRFsuite, features ready": Contender(_crfsuite_alone, _crfsuite_features, 10),
    "defaults, extract": _extracting("defaults"),
    **{name: _extracting(name) for name in senna.list_pretrained() if "entities" in name},
    "en_core_web_sm": Contender(partial(_spacy, "en_core_web_sm"), step=30),
    "en_core_web_lg": Contender(partial(_spacy, "en_core_web_lg"), step=30),
    f"{HUB_TAGGER}, int8": Contender(_hub, step=400),
    "Redactor": Contender(lambda folder, n_jobs: senna.Redactor(n_jobs=n_jobs).transform),
    "Presidio": Contender(_presidio, step=80),
}
