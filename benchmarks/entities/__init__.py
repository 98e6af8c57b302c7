"""Make the ready model of entities with its card, and score it beside spaCy's."""

import zipfile
from collections.abc import Callable
from pathlib import Path

import joblib

import sklearn_senna
from sklearn_senna import load_pretrained
from sklearn_senna._saving.ready import ENTITIES_FILE
from sklearn_senna.metrics import span_f1_score

from ..measure import print_row
from . import recall
from .card import entities_card
from .labelled import evaluation_corpora, training_corpora
from .training import fitted_student, fitted_teacher
from .unlabelled import unlabelled_texts

ROWS = ("make", "scores", "spacy", "redaction", "threshold")
_SPACY_LABELS = {"PERSON": "PER", "ORG": "ORG", "GPE": "LOC", "LOC": "LOC", "FAC": "LOC"}


def scores_of(predict: Callable[[list], list], split: str) -> dict[str, float]:
    corpora = evaluation_corpora(split)
    X, y = next(iter(corpora.values()))
    for recase in (str.lower, str.upper):
        corpora[recase.__name__] = [list(map(recase, words)) for words in X], y
    return {name: 100 * span_f1_score(y, predict(X)) for name, (X, y) in corpora.items()}


def _spacy_tagger(name: str) -> Callable[[list], list]:
    import spacy
    from spacy.tokens import Doc

    nlp = spacy.load(name, enable=["ner"])

    def tags(doc: Doc) -> list[str]:
        labels = (_SPACY_LABELS.get(token.ent_type_) for token in doc)
        return [f"{t.ent_iob_}-{own}" if own else "O" for t, own in zip(doc, labels, strict=True)]

    return lambda X: list(map(tags, nlp.pipe(Doc(nlp.vocab, words) for words in X)))


def _pack_tightly(path: Path) -> None:
    """``save`` compresses for speed, and a file that ships is worth more effort."""
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=7) as archive:
        for name, data in members.items():
            archive.writestr(name, data)


def _make(split: str, folder: Path) -> None:
    if not (path := folder / "en_entities.joblib").exists():
        corpora, texts = training_corpora(), unlabelled_texts()
        joblib.dump(fitted_student(fitted_teacher(folder, corpora, texts), corpora, texts), path)
    student = joblib.load(path)
    scores = scores_of(student.predict, split)
    print_row("made", *(f"{score:.2f}" for score in scores.values()))
    if split == "test" and not ENTITIES_FILE.exists():  # a released name keeps its weights
        sklearn_senna.save(student, ENTITIES_FILE)
        _pack_tightly(ENTITIES_FILE)
        ENTITIES_FILE.with_suffix(".rst").write_text(entities_card(scores))


def run(names: list[str], split: str, n_seeds: int, folder: Path) -> None:
    print_row(f"F1, {split} split", *evaluation_corpora(split), "lower case", "capitals")
    if "make" in names:
        _make(split, folder)
    taggers = {"en_entities": load_pretrained("en_entities").predict} if "scores" in names else {}
    if "spacy" in names:
        taggers |= {name: _spacy_tagger(name) for name in ("en_core_web_sm", "en_core_web_md")}
    for name, predict in taggers.items():
        print_row(name, *(f"{score:.2f}" for score in scores_of(predict, split).values()))
    if "redaction" in names:
        recall.of_redaction(split)
    if "threshold" in names:
        recall.by_threshold(split, folder)
