"""The default tagger beside CRFsuite, on every corpus."""

from pathlib import Path
from statistics import mean

from sklearn_senna import SennaTagger
from sklearn_senna.metrics import span_f1_score, token_accuracy_score
from sklearn_senna.tags import detect_scheme

from .corpora import NAMES, load
from .measure import Fit, fit_once, in_new_process, print_row

ROWS = NAMES


def prepare(name: str, split: str, seed: int, params: dict | None = None) -> tuple:
    return SennaTagger(random_state=seed, **params or {}), *load(name, split)[:2]


def _prepare_peer(name: str, split: str) -> tuple:
    from .crfsuite import CRFsuiteTagger  # kept out of our own processes' memory

    return CRFsuiteTagger(), *load(name, split)[:2]


def _prepare_spacy(name: str) -> tuple:
    from .spacy_peer import SpacyTagger

    return SpacyTagger(), *load(name, "dev")


def fit_crfsuite(folder: Path, name: str, split: str) -> Fit:
    return fit_once(folder, f"{name}-{split}-crfsuite", _prepare_peer, name, split)


def fit_spacy(folder: Path, name: str) -> Fit:
    return fit_once(folder, f"{name}-spacy", _prepare_spacy, name)


def fit_default(folder: Path, name: str, split: str, seed: int) -> Fit:
    return fit_once(folder, f"{name}-{split}-default-{seed}", prepare, name, split, seed)


def score(fit: Fit, name: str, split: str) -> float:
    X, y = load(name, split)[2:]
    if name == "srl_ewt":  # its own score leaves out the predicates
        return 100 * fit.model().score(X, y)
    metric = span_f1_score if detect_scheme(y) else token_accuracy_score
    return 100 * metric(y, fit.model().predict(X))


def run(names: list[str], split: str, n_seeds: int, folder: Path) -> None:
    print_row(f"{split} split: F1 or accuracy (fit seconds)", "CRFsuite", "SennaTagger", "range")
    for name in names:
        peer = fit_crfsuite(folder, name, split)
        fits = [fit_default(folder, name, split, seed) for seed in range(n_seeds)]
        # Scored elsewhere, since a new process's peak memory starts from its parent's.
        theirs, *ours = (in_new_process(score, fit, name, split) for fit in [peer, *fits])
        print_row(
            name,
            f"{theirs:.2f} ({peer.seconds:.0f})",
            f"{mean(ours):.2f} ({mean(fit.seconds for fit in fits):.0f})",
            f"{min(ours):.2f}-{max(ours):.2f}",
        )
