"""A small local language model as the teacher, with and without examples, and its students.

It needs llama.cpp's programs on the PATH.
"""

from contextlib import suppress
from pathlib import Path

import numpy as np

from sklearn_senna import LLMTagger, SennaTagger, distill
from sklearn_senna.metrics import span_f1_score, span_precision_score, span_recall_score
from sklearn_senna.tags import convert_tags

from .corpora import read_split
from .measure import print_row
from .ready.corpus import relabelled

MODEL, PRECISION = "HuggingFaceTB/SmolLM2-1.7B-Instruct", "Q4_0"
# For each corpus: its labels, and the name and description that the model is given for each.
TYPES = {
    "conll2003": {
        "PER": ("person", "a person's name"),
        "ORG": ("organisation", "the name of a company, institution or team"),
        "LOC": ("location", "the name of a country, city or other place"),
    },
    "ncbi_disease": {"Disease": ("disease", "the name or abbreviation of a disease or disorder")},
}
ROWS = tuple(TYPES)
_N_SLOTS = 16
# With one cache for all slots, a step reads the weights once for every answer being written.
_SERVER_OPTIONS = f"--parallel {_N_SLOTS} --kv-unified --ctx-size 12288 --threads 1 --cache-ram 0"
_N_TAUGHT = 200
# By the number of examples: the most tokens of a prompt with its answer. The model may never stop.
# Every request shows the same examples, so that the server need not read them each time.
_CONTEXT = {0: 300, 3: 520}


def _corpus(name: str, split: str) -> tuple[list, list]:
    X, y = read_split(name, split)
    labels = {label: told for label, (told, _) in TYPES[name].items()}
    return relabelled((X, convert_tags(y, "IOB2")), labels)


def _answers(teacher: LLMTagger, X: list) -> dict[int, list[str]]:
    """Give the tags of each sentence that the model answers for, by its index."""
    with suppress(ValueError):  # which names the first sentence that it fails on
        teacher.predict(X)
    teacher.set_params(max_requests=max(teacher.usage_["requests"], 1))  # it is not asked again
    answers = {}
    for index, words in enumerate(X):
        with suppress(PermissionError):
            answers[index] = teacher.predict([words])[0]
    return answers


def _scores(y: list, found: list) -> list[str]:
    metrics = span_precision_score, span_recall_score, span_f1_score
    return [f"{100 * metric(y, found):.1f}" for metric in metrics]


def _measure(name: str, n_shown: int, split: str, address: str, cache: Path) -> None:
    """Score the teacher on the training sentences that it labels, and students on ``split``."""
    all_X, all_y = _corpus(name, "train")
    order = np.random.default_rng(0).permutation(len(all_X))
    taught, others = order[:_N_TAUGHT], order[_N_TAUGHT:]
    X, y = [all_X[i] for i in taught], [all_y[i] for i in taught]
    teacher = LLMTagger(
        dict(TYPES[name].values()), MODEL, base_url=address, concurrency=_N_SLOTS, cache=cache
    )
    if n_shown:
        with_entities = [i for i in others if set(all_y[i]) != {"O"} and 8 < len(all_X[i]) < 20]
        without = (i for i in others if set(all_y[i]) == {"O"} and len(all_X[i]) < 20)
        shown = [*with_entities[: n_shown - 1], next(without)]
        teacher.fit([all_X[i] for i in shown], [all_y[i] for i in shown])
    answers = _answers(teacher, X)
    found = [answers.get(index, ["O"] * len(words)) for index, words in enumerate(X)]
    print_row(f"{name}, {n_shown} examples", *_scores(y, found), len(X) - len(answers))
    X_test, y_test = _corpus(name, split)
    student = distill(teacher, [X[index] for index in answers], random_state=0)
    print_row("  its student", *_scores(y_test, student.predict(X_test)))
    if n_shown:
        student = SennaTagger(word_vectors=student.word_vectors, random_state=0).fit(X, y)
        print_row("  a tagger of the true labels", *_scores(y_test, student.predict(X_test)))


def run(names: list[str], split: str, n_seeds: int, folder: Path) -> None:
    from tests.llama_server import convert, serving

    if not (path := folder / f"smollm2-{PRECISION}.gguf").exists():
        convert(MODEL, path, PRECISION)
    print_row("", "precision", "recall", "F1", "unanswered")
    for n_shown, n_tokens in _CONTEXT.items():
        context = "--override-kv", f"llama.context_length=int:{n_tokens}"
        with serving(path, *_SERVER_OPTIONS.split(), *context) as address:
            for name in names:
                _measure(name, n_shown, split, address, folder / "language_model")
