"""The ablation of Collobert et al. (2011), on our corpora, beside the paper's figures."""

from collections import defaultdict
from pathlib import Path
from statistics import mean

from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import make_pipeline

from sklearn_senna import (
    EnsembleTagger,
    GazetteerFeature,
    MultiTaskTagger,
    SennaTagger,
    TaggerFeature,
)
from sklearn_senna.io import read_conll, read_props
from sklearn_senna.tags import tags_to_spans

from .corpora import data_path, load
from .measure import Fit, fit_once, print_row
from .vectors import pretrained

_CORPORA = {"pos": "ud_ewt", "chunks": "conll2000", "entities": "conll2003", "roles": "srl_ewt"}
ROWS = tuple(_CORPORA)
_NOTES = """
Beside each score are its gain and, in brackets, the paper's figure; ~ marks one that was not
confirmed in the published text. Each addition is made to the "+ vectors" network, for the tasks
that the paper made it for. The paper's figure there is that of SENNA, which has them all.
Only chunks and entities are on the paper's corpora. Its parts of speech and roles are on the Wall
Street Journal; ours are on web text, and our roles train on a fifth of it for three epochs.
Its vectors had 852M words, ours 24M."""
# In the order of ROWS.
_PAPER = {
    "word-level": ("~96.3", "~89.1", "~79.5", "55.40"),
    "sentence-level": ("96.37", "90.33", "81.47", "70.99"),
    "+ vectors": ("~97.2", "93.63", "88.67", "74.15"),
    "+ multi-task": ("~97.2", "~94.1", "~88.6", "~74.3"),
    "+ suffix": ("97.29", None, None, None),
    "+ gazetteer": (None, None, "89.59", None),
    "+ cascade": (None, "94.32", "89.59", "75.49"),
    "+ ensemble": ("", "", "", ""),
}
_BASE_OF = {"word-level": None, "sentence-level": "word-level", "+ vectors": "sentence-level"}
_FEEDS = {"chunks": "pos", "entities": "pos", "roles": "chunks"}
# Fixed, so that the comparison stays with the paper's networks whatever the defaults become.
_WINDOW = {"architecture": "window", "hidden_layer_sizes": 256, "dropout": 0.45, "max_iter": 10}
_OWN = {
    task: _WINDOW | {"learning_rate_init": 4e-3, "batch_size": n_sentences}
    for task, n_sentences in {"pos": 64, "chunks": 44, "entities": 71}.items()
} | {"roles": {"architecture": "sentence", "max_iter": 3}}
_N_MEMBERS = 3


def _data(task: str, split: str) -> tuple[list, ...]:
    if task != "roles":
        return load(_CORPORA[task], split)
    X, y = read_props(data_path("srl_ewt/train.txt"))
    kept = [index for index in range(len(X)) if index // 100 % 5 == 0]
    return (
        [X[i] for i in kept],
        [y[i] for i in kept],
        *read_props(data_path(f"srl_ewt/{split}.txt")),
    )


def _recurring_names() -> dict[str, list[tuple[str, ...]]]:
    """Entities of two or more training documents: a list of them all would be trusted blindly."""
    documents, names = defaultdict(set), defaultdict(list)
    corpus = read_conll(data_path("conll2003/train.txt"), return_groups=True)
    for words, tags, document in zip(*corpus, strict=True):
        for start, end, label in tags_to_spans(tags):
            documents[label, tuple(words[start:end])].add(document)
    for (label, name), seen_in in documents.items():
        names[label] += [name] * (len(seen_in) > 1)
    return names


def _prepare(folder: Path, row: str, task: str, split: str, seed: int) -> tuple:
    params = {"word_features": ("case", "suffix2") if row == "+ suffix" else ("case",)}
    params |= {"likelihood": "word" if row == "word-level" else "sentence", "random_state": seed}
    params |= {"embedding_size": 64, "word_dropout": 0.0}
    params["weight_decay"] = 0.1 if task == "roles" or row == "+ multi-task" else 0.0
    if row.startswith("+"):
        params["word_vectors"] = pretrained(folder, "ranking").model().word_vectors_
    if row == "+ multi-task":
        parts = {name: _data(name, split) for name in ROWS}
        X = [sentence for part in parts.values() for sentence in part[0]]
        y = [{name: tags} for name, part in parts.items() for tags in part[1]]
        return MultiTaskTagger(**params, task_params=_OWN, solver="adam"), X, y
    model = SennaTagger(**params, **_OWN[task], solver="adam")
    if row == "+ gazetteer":
        model = make_pipeline(GazetteerFeature(_recurring_names(), case_sensitive=False), model)
    if row == "+ cascade":  # the feeding tagger learned on another corpus, so nothing leaks
        feeder = _fit(folder, "+ vectors", _FEEDS[task], split, seed).model()
        model = make_pipeline(TaggerFeature(FrozenEstimator(feeder)), model)
    return model, *_data(task, split)[:2]


def _fit(folder: Path, row: str, task: str, split: str, seed: int) -> Fit:
    name = f"ablation-{split}-{row.lstrip('+ ')}-{'all' if row == '+ multi-task' else task}-{seed}"
    return fit_once(folder, name, _prepare, folder, row, task, split, seed)


def _score(folder: Path, row: str, task: str, split: str, seed: int) -> float:
    X, y = _data(task, split)[2:]
    if row == "+ ensemble":
        seeds = range(seed, seed + _N_MEMBERS)
        members = [(f"m{s}", _fit(folder, "+ vectors", task, split, s).model()) for s in seeds]
        model = EnsembleTagger([(name, FrozenEstimator(m)) for name, m in members]).fit([], [])
    else:
        model = _fit(folder, row, task, split, seed).model()
    return 100 * (model.tagger_for(task) if row == "+ multi-task" else model).score(X, y)


def run(names: list[str], split: str, n_seeds: int, folder: Path) -> None:
    print_row(f"{split} split", *(f"{task}, {_CORPORA[task]}".rjust(26) for task in names))
    scores, unhelpful = {}, []
    for row, figures in _PAPER.items():
        cells, base = [], _BASE_OF.get(row, "+ vectors")
        for task in names:
            if (paper := figures[ROWS.index(task)]) is None:
                cells.append("-")
                continue
            score = mean(_score(folder, row, task, split, seed) for seed in range(n_seeds))
            scores[row, task], gain = score, score - scores.get((base, task), score)
            cells.append(
                f"{score:.2f}" + f" {gain:+.2f}" * bool(base) + f" ({paper})" * bool(paper)
            )
            unhelpful += [f"{row} for {task}"] * (bool(base) and gain < 0.1)
        print_row(row, *(cell.rjust(26) for cell in cells))
    print(_NOTES)
    print("Does not help (a gain below 0.1):", "; ".join(unhelpful) or "none")
