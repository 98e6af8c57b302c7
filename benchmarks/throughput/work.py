"""The text, the models and the earlier release that the timings use. Each is made once."""

import gzip
import io
import json
import os
import subprocess
import sys
import tarfile
from itertools import islice
from pathlib import Path

import joblib

from sklearn_senna import SennaTagger, Tokenizer, save

from ..corpora import BERT, VECTORS, data_path

ROOT = Path(__file__).parents[2]
RELEASE = "6cefbdc"
N_LINES, _LINES_A_TEXT = 40_000, 10
PART = 10  # slow peers are timed on one text in this many

# The release fits them, so that both sides open the same file.
_FIT = """
import sys
from benchmarks.corpora import load
from sklearn_senna import SennaTagger, WordVectors, presets, save
save(({model}).fit(*load("conll2003", "test")[:2]), sys.argv[1])
"""
_MODELS = {
    "default": "SennaTagger(random_state=0)",
    # Prediction costs the same however long the network was trained.
    "accurate": "SennaTagger(**presets.ACCURATE | dict(max_iter=2), random_state=0, word_vectors="
    "[WordVectors.load({vectors!r}), WordVectors.from_hub({bert!r})])",
    # The shape of the student that the suite few_labels fits with all the labels.
    "wide": "SennaTagger(hidden_layer_sizes=256, max_iter=2, random_state=0, word_vectors="
    "[WordVectors.load({vectors!r}), WordVectors.from_hub({bert!r})])",
}


def texts() -> list[str]:
    with gzip.open(data_path("unlabelled/news_lm1b.txt.gz"), "rt", encoding="utf-8") as file:
        lines = [line.strip() for line in islice(file, N_LINES)]
    return [" ".join(lines[at : at + _LINES_A_TEXT]) for at in range(0, N_LINES, _LINES_A_TEXT)]


def write_texts(folder: Path) -> tuple[int, int]:
    """Give the number of tokens in all the text, and in its part."""
    (folder / "texts.jsonl").write_text("".join(json.dumps({"text": t}) + "\n" for t in texts()))
    by_text = list(map(Tokenizer().sentences, texts()))
    sentences, part = ([s for own in by_text[::step] for s in own] for step in (1, PART))
    (folder / "sentences.json").write_text(json.dumps(sentences))
    joblib.dump(part, folder / "part.joblib")
    return sum(map(len, sentences)), sum(map(len, part))


def release(folder: Path) -> Path:
    if not (tree := folder / RELEASE).exists():
        archive = subprocess.check_output(["git", "archive", RELEASE], cwd=ROOT)
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(tree, filter="data")
    return tree


def model(folder: Path, name: str) -> Path:
    if not (path := folder / f"{name}.skops").exists():
        code = _MODELS[name].format(vectors=str(data_path(VECTORS)), bert=BERT)
        tree = release(folder)
        command = [sys.executable, "-c", _FIT.format(model=code), path]
        subprocess.run(command, cwd=tree, env=os.environ | {"PYTHONPATH": str(tree)}, check=True)
    return path


def model_of_500_types(folder: Path) -> Path:
    if not (path := folder / "500-types.skops").exists():
        X = [["Ms.", f"Name{number}", "is", "in", "Tarn", "."] for number in range(500)]
        y = [["O", f"B-T{number}", "O", "O", "B-T0", "O"] for number in range(500)]
        save(SennaTagger(max_iter=5, random_state=0).fit(X, y), path)
    return path
