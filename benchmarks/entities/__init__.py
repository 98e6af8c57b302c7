"""Make the ready English models of entities with their cards, and score them beside spaCy's."""

from pathlib import Path

from sklearn_senna import load_pretrained
from sklearn_senna._saving.ready import model_file

from ..measure import print_row
from ..ready.shipping import ship_model, ship_table
from ..ready.spacy_models import spacy_tagger
from . import recall
from .card import entities_card
from .conventions import from_ontonotes
from .scores import Predict, extended_scores, scores_of
from .training import fitted_student, tables

ROWS = ("make", "scores", "spacy", "redaction", "threshold")
PLAIN, EXTENDED = "en_entities", "en_entities_extended"


def _report(name: str, predict: Predict, split: str) -> dict[str, float]:
    scores = scores_of(predict, split)
    if name != PLAIN:
        scores |= extended_scores(predict, split)
    print_row(f"F1, {split} split", *scores)
    print_row(name, *(f"{score:.2f}" for score in scores.values()))
    return scores


def _make(name: str, split: str, folder: Path) -> None:
    """On the test split, write the model and its card into the package."""
    student = fitted_student(folder, name)
    scores = _report(name, student.predict, split)
    if split == "test":
        for table_name, table in tables(folder).items():
            ship_table(table_name, table)
        ship_model(name, student, list(tables(folder)))
        model_file(name).with_suffix(".rst").write_text(entities_card(name, scores))


def _spacy(name: str) -> Predict:
    """Its spans are brought to our conventions, as the teacher's are, which raises its scores."""
    predict = spacy_tagger(name)
    return lambda X: list(map(from_ontonotes, X, predict(X)))


def run(names: list[str], split: str, n_seeds: int, folder: Path) -> None:
    if "make" in names:
        for name in PLAIN, EXTENDED:
            _make(name, split, folder)
    if "scores" in names:
        for name in PLAIN, EXTENDED:
            _report(name, load_pretrained(name).predict, split)
    if "spacy" in names:
        _report("en_core_web_lg", _spacy("en_core_web_lg"), split)
    if "redaction" in names:
        recall.of_redaction(split)
    if "threshold" in names:
        recall.by_threshold(split, folder)
