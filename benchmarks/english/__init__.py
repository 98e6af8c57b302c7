"""Train the ready English models, and with all five of them write their file and their card."""

from collections import Counter
from pathlib import Path

import numpy as np
from sklearn.decomposition import PCA

import sklearn_senna
from sklearn_senna import SennaTagger, WordVectors
from sklearn_senna._saving.ready import SYNTAX_NAMES as NAMES
from sklearn_senna._saving.ready import model_file, with_tables
from sklearn_senna.io import read_conllu, read_predicates, read_props
from sklearn_senna.tags import predicate_samples, tags_to_spans

from ..corpora import VECTORS, data_path
from ..measure import fit_once, print_row
from ..ready.shipping import rounded, save_tightly, with_rounded_weights
from ..ready.vocabularies import drop_addresses, table_without_addresses
from .cards import syntax_card
from .chunks import chunk_tags

ROWS = NAMES
FILE = model_file(NAMES[0])
_SETTINGS = {"en_roles": {"architecture": "dilated", "max_iter": 6}}
_N_WORDS, _N_DIMENSIONS = 50_000, 96


def read(name: str, split: str) -> tuple[list, list]:
    if name in ("en_upos", "en_xpos"):
        return read_conllu(data_path(f"ud_ewt/{split}.conllu"), tag=name.removeprefix("en_"))
    path = data_path(f"srl_ewt/{split}.txt")
    if name != "en_chunks":
        return read_props(path) if name == "en_roles" else read_predicates(path)
    X, _ = read_predicates(path, columns={"pos": 1, "parse": 2})
    return [[token["word"] for token in tokens] for tokens in X], list(map(chunk_tags, X))


def _small_vectors() -> WordVectors:
    whole = WordVectors.load(data_path(VECTORS), max_words=_N_WORDS)
    narrow = PCA(_N_DIMENSIONS, svd_solver="covariance_eigh").fit_transform(whole.vectors)
    return WordVectors(whole.words, rounded(narrow, 2))


def _prepare(name: str) -> tuple:
    tagger = SennaTagger(word_vectors=_small_vectors(), random_state=0, **_SETTINGS.get(name, {}))
    return tagger, *read(name, "train")


def _packed(fitted: dict[str, SennaTagger]) -> dict[str, SennaTagger]:
    """Check that the taggers can share one table of vectors, and round their large weights."""
    vectors = fitted[NAMES[0]].word_vectors
    for tagger in fitted.values():
        np.testing.assert_array_equal(tagger.word_vectors.vectors, vectors.vectors)
    return {name: with_rounded_weights(tagger) for name, tagger in fitted.items()}


def save_without_addresses(fitted: dict[str, SennaTagger]) -> None:
    vectors = table_without_addresses(fitted[NAMES[0]].word_vectors)
    clean = {name: with_tables(drop_addresses(model), [vectors]) for name, model in fitted.items()}
    for tagger in clean.values():
        tagger.word_vectors = vectors
    save_tightly(clean, FILE)


def _arguments(y: list, sentences: list) -> Counter:
    """Count each (sentence, predicate, argument)."""
    found = Counter()
    for sentence, spans in zip(sentences, map(tags_to_spans, y), strict=True):
        predicate = next(span for span in spans if span.label == "V")
        found.update((sentence, predicate, s) for s in spans if s.label not in ("V", "C-V"))
    return found


def end_to_end_f1(models: dict[str, SennaTagger], split: str) -> float:
    """An argument is right only if its predicate was found too, with exactly its words."""
    X, _ = read("en_predicates", split)
    predicates = map(tags_to_spans, models["en_predicates"].predict(X))
    samples, sentences = predicate_samples(X, predicates, return_groups=True)
    found = _arguments(models["en_roles"].predict(samples), sentences)
    true = _arguments(*read_props(data_path(f"srl_ewt/{split}.txt"), return_groups=True)[1:])
    return 2 * (found & true).total() / (found.total() + true.total())


def run(names: list[str], split: str, n_seeds: int, folder: Path) -> None:
    fits = {name: fit_once(folder, name, _prepare, name) for name in names}
    models = {name: fit.model() for name, fit in fits.items()}
    is_final = split == "test" and set(names) == set(NAMES)
    if is_final:
        save_without_addresses(_packed(models))
        models = sklearn_senna.load(FILE)
    scores = {name: 100 * model.score(*read(name, split)) for name, model in models.items()}
    if {"en_predicates", "en_roles"} <= scores.keys():
        scores["end_to_end"] = 100 * end_to_end_f1(models, split)
    for name, score in scores.items():
        print_row(name, f"{score:.2f}")
    if is_final:
        FILE.with_suffix(".rst").write_text(syntax_card(scores))
