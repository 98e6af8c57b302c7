"""Make the ready multilingual model of entities with its card, and score it beside spaCy's."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from sklearn_senna import SennaTagger, extract, load_pretrained
from sklearn_senna._saving.ready import model_file

from ..entities.scores import scores_of
from ..measure import print_row
from ..ready.corpus import THREE_TYPES
from ..ready.shipping import ship_model, ship_table
from ..ready.spacy_models import spacy_finder, spacy_tagger
from .card import multilingual_card
from .scores import raw_scores, token_scores
from .training import fitted_student, tables

ROWS = ("make", "scores", "spacy")
NAME, PEER = "multilingual_entities", "xx_ent_wiki_sm"


def _report(name: str, find: Callable, predict: Callable, split: str) -> dict[str, float]:
    raw, on_tokens = raw_scores(find, split), token_scores(predict, split)
    english = scores_of(predict, split)
    print_row(f"{name}, F1, {split} split", "raw text", "own tokens")
    for corpus in raw | english:
        found = (scores.get(corpus) for scores in (raw, on_tokens | english))
        print_row(corpus, *("" if score is None else f"{score:.2f}" for score in found))
    return raw | english


def _report_tagger(tagger: SennaTagger, split: str) -> dict[str, float]:
    return _report(NAME, partial(extract, tagger), tagger.predict, split)


def _make(split: str, folder: Path) -> None:
    """On the test split, write the model and its card into the package."""
    student = fitted_student(folder)
    scores = _report_tagger(student, split)
    if split == "test":
        for table_name, table in tables(folder).items():
            ship_table(table_name, table)
        ship_model(NAME, student, list(tables(folder)))
        model_file(NAME).with_suffix(".rst").write_text(multilingual_card(scores))


def run(names: list[str], split: str, n_seeds: int, folder: Path) -> None:
    if "make" in names:
        _make(split, folder)
    if "scores" in names:
        _report_tagger(load_pretrained(NAME), split)
    if "spacy" in names:
        _report(PEER, spacy_finder(PEER, set(THREE_TYPES)), spacy_tagger(PEER), split)
