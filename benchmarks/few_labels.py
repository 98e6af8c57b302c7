"""A teacher and its student, on labelled sentences drawn at random, beside the other settings."""

import json
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import joblib
import numpy as np
from sklearn.pipeline import Pipeline, make_pipeline

from sklearn_senna import SennaTagger, WordVectors, distill, presets
from sklearn_senna.metrics import span_f1_score, token_accuracy_score
from sklearn_senna.tags import convert_tags, detect_scheme

from .corpora import BERT, VECTORS, data_path, news, read_split
from .labelling import calibration_error
from .measure import in_new_process, print_row
from .stored_feature import StoredFeature, encode_once

CURVE = ("conll2003:100", "conll2003:300", "conll2003:1000", "conll2003:all")
ROWS = (*CURVE, "ncbi_disease:300", "wnut17:300", "mit_restaurant:300", "ud_hu_szeged:300")
SETTINGS = ("CRFsuite", "defaults", "vectors", "teacher", "student")
PLOT = Path(__file__).parents[1] / "docs" / "guide" / "few_labels.svg"
_MULTILINGUAL = "google-bert/bert-base-multilingual-cased"


class Draw(NamedTuple):
    X: list
    y: list
    unlabelled: list


def draw(row: str, seed: int) -> Draw:
    """The rest of the training split is the unlabelled text. With all labels, it is news."""
    corpus, _, size = row.partition(":")
    X, y = read_split(corpus, "train")
    if detect_scheme(y) == "IOB1":  # a small sample may not show which scheme it is in
        y = convert_tags(y, "IOB2")
    if size == "all":
        return Draw(X, y, news())
    order = np.random.default_rng(seed).permutation(len(X))
    chosen, rest = order[: int(size)], sorted(order[int(size) :])
    return Draw([X[i] for i in chosen], [y[i] for i in chosen], [X[i] for i in rest])


def stored_teacher(folder: Path, row: str, seed: int) -> Pipeline:
    corpus = row.partition(":")[0]
    model_name = _MULTILINGUAL if corpus == "ud_hu_szeged" else BERT
    splits = ("train", "test") if corpus == "mit_restaurant" else ("train", "dev", "test")
    texts = {f"{corpus}-{split}": read_split(corpus, split)[0] for split in splits}
    if row.endswith(":all"):
        texts["news"] = news()
    for name, sentences in texts.items():
        encode_once(folder / name, model_name, sentences)
    feature = StoredFeature(model_name, tuple(str(folder / name) for name in texts))
    return make_pipeline(feature, SennaTagger(random_state=seed))


def _vectors(row: str) -> list[WordVectors]:
    if row.startswith("ud_hu_szeged"):
        return [WordVectors.from_hub(_MULTILINGUAL)]
    return [WordVectors.load(data_path(VECTORS)), WordVectors.from_hub(BERT)]


def model_path(folder: Path, row: str, setting: str, seed: int) -> Path:
    return folder / f"{row.replace(':', '-')}-{setting}-drawn-{seed}.joblib"


def _fitted(folder: Path, row: str, setting: str, seed: int) -> object:
    X, y, unlabelled = draw(row, seed)
    if setting == "CRFsuite":
        from .crfsuite import CRFsuiteTagger

        return CRFsuiteTagger().fit(X, y)
    if setting == "defaults":
        return SennaTagger(random_state=seed).fit(X, y)
    if setting == "vectors":
        tagger = SennaTagger(word_vectors=_vectors(row), random_state=seed, **presets.ACCURATE)
        return tagger.fit(X, y)
    if setting == "teacher":
        return stored_teacher(folder, row, seed).fit(X, y)
    teacher = joblib.load(model_path(folder, row, "teacher", seed))
    student = None
    if row.endswith(":all"):
        student = SennaTagger(word_vectors=_vectors(row), hidden_layer_sizes=(256,))
    return distill(teacher, unlabelled, student=student, X=X, y=y, random_state=seed)


def _measure(folder: Path, row: str, split: str, seed: int) -> dict[str, dict]:
    X, y = read_split(row.partition(":")[0], split)
    metric = span_f1_score if detect_scheme(y) else token_accuracy_score
    results = {}
    for setting in SETTINGS:
        path = model_path(folder, row, setting, seed)
        kept = path.with_suffix(f".{split}.json")
        if not kept.exists():
            model = joblib.load(path) if path.exists() else _fitted(folder, row, setting, seed)
            figures = {"score": 100 * metric(y, model.predict(X))}
            if setting in ("teacher", "student"):
                joblib.dump(model, path)
            if setting == "student":
                figures["agreement"] = 100 * model.agreement_
            if setting in ("defaults", "student") and detect_scheme(y):
                figures["calibration"] = calibration_error(model, X, y)
            kept.write_text(json.dumps(figures))
        results[setting] = json.loads(kept.read_text())
    return results


def _plot(scores: dict[str, dict[str, float]]) -> None:
    import matplotlib.pyplot as plt

    sizes = [len(draw(row, 0).X) for row in CURVE]
    styles = {
        "teacher": ("#e65100", "--", "teacher: frozen BERT"),
        "student": ("#1565c0", "-", "its student"),
        "vectors": ("#2e7d32", "-", "ACCURATE, with vectors"),
        "defaults": ("#6a1b9a", "-", "defaults"),
        "CRFsuite": ("#777", ":", "CRFsuite"),
    }
    figure, axes = plt.subplots(figsize=(7, 4), layout="constrained")
    for setting, (colour, line, label) in styles.items():
        curve = [scores[row][setting] for row in CURVE]
        axes.plot(sizes, curve, line, color=colour, marker="o", label=label)
    axes.set(xscale="log", xlabel="labelled sentences", ylabel="CoNLL-2003 F1")
    axes.set_xticks(sizes, [f"{size:,}" for size in sizes])
    axes.minorticks_off()
    axes.grid(alpha=0.3)
    axes.legend(loc="lower right")
    figure.savefig(PLOT, metadata={"Date": None})


def run(names: list[str], split: str, n_seeds: int, folder: Path) -> None:
    print_row(f"{split} split", *SETTINGS, "range", "agreement", "calibration")
    scores = {}
    for row in names:
        seeds = range(1 if row.endswith(":all") else n_seeds)
        draws = [in_new_process(_measure, folder, row, split, seed) for seed in seeds]
        scores[row] = {name: mean(one[name]["score"] for one in draws) for name in SETTINGS}
        students = [one["student"] for one in draws]
        own = [student["score"] for student in students]
        cells = [f"{score:.2f}" for score in scores[row].values()]
        cells.append(f"{min(own):.2f}-{max(own):.2f}")
        cells.append(f"{mean(student['agreement'] for student in students):.1f}")
        if "calibration" in students[0]:
            errors = (mean(one[n]["calibration"] for one in draws) for n in ("student", "defaults"))
            cells.append("{:.3f} ({:.3f})".format(*errors))
        print_row(row, *cells)
    if split == "test" and scores.keys() >= set(CURVE):
        _plot(scores)
