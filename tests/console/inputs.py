"""Stand-ins for the files that an example names, chosen by the name."""

import json
import re
import shutil
from pathlib import Path

import pandas as pd

from sklearn_senna import WordVectors
from sklearn_senna.tags import tags_to_spans

MODELS = Path(__file__).parents[1] / "saved" / "format2"
HUB_MODELS = {
    "google-bert/bert-base-cased": "encoder",
    "google-bert/bert-base-multilingual-cased": "encoder",
    "dslim/bert-base-NER": "classifier",
}
OUTPUT_OPTIONS = ("-o", "--output", "--cache", "--mapping")
LIST_OPTIONS = ("--terms", "--gazetteer", "--keep")
FIELD_OPTIONS = ("--text-key", "--text-field")
N_SENTENCES = 20


class Inputs:
    def __init__(self, sample, model_file):
        self._sample, self._model_file = sample, model_file
        self._n_files = 0

    def provide(self, arguments):
        """Make each input of a command that does not exist yet."""
        pairs = list(zip(["", *arguments], arguments, strict=False))
        fields = [value for option, value in pairs if option in FIELD_OPTIONS]
        reads_text = not {"tag", "redact"}.isdisjoint(arguments[:2])
        for option, value in pairs:
            name = value.rpartition("=")[2].replace("*", "a")
            is_name = re.fullmatch(r"\w[\w/-]*(\.[a-z][\w.]*|/)", name) or name in HUB_MODELS
            if is_name and option not in OUTPUT_OPTIONS and not Path(name).exists():
                name += "a.txt" if name.endswith("/") else ""
                self._make(name, option, fields, reads_text)

    def _make(self, name, option, fields, reads_text):
        path = Path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        # No two files share a sentence, or a command would warn of the overlap.
        start = self._n_files % 15 * N_SENTENCES
        self._n_files += 1
        X, y = (part[start : start + N_SENTENCES] for part in self._sample)
        is_labelled = path.name.startswith(("train", "dev", "test"))
        if name in HUB_MODELS:
            shutil.copytree(MODELS / HUB_MODELS[name], path)
        elif option in LIST_OPTIONS:
            path.write_text("Grey Heron\nTarnmouth\n")
        elif option == "--vectors":
            WordVectors(["the", "left"], [[1, 0], [0, 1]]).save(path)
        elif path.suffix == ".skops":
            shutil.copy(self._model_file, path)
        elif path.suffix in (".conll", ".tsv") or (path.suffix == ".txt" and is_labelled):
            path.write_text(_rows(X, y, "{word}\t{tag}\t{tag}\n"))
        elif path.suffix == ".conllu":
            path.write_text(_rows(X, y, "{id}\t{word}\t_\t{pos}\t{pos}\t_\t0\tdep\t_\t_\n"))
        elif path.suffix == ".txt":
            path.write_text("".join(" ".join(words) + "\n" for words in X))
        elif path.suffix in (".jsonl", ".json"):
            records = list(_records(X, y, start, fields))
            lines = records if path.suffix == ".jsonl" else [records]
            path.write_text("".join(json.dumps(line) + "\n" for line in lines))
        elif path.suffix in (".csv", ".parquet"):
            table = pd.DataFrame(_records(X, y, start, fields)).drop(columns="spans")
            if not reads_text:
                table["label"] = ["billing", "travel"] * (N_SENTENCES // 2)
            (table.to_csv if path.suffix == ".csv" else table.to_parquet)(path, index=False)


def _rows(X, y, layout):
    text = ""
    for words, tags in zip(X, y, strict=True):
        for number, (word, tag) in enumerate(zip(words, tags, strict=True), 1):
            text += layout.format(id=number, word=word, tag=tag, pos="X" if tag == "O" else "PROPN")
        text += "\n"
    return text


def _records(X, y, first_id, fields):
    for number, (words, tags) in enumerate(zip(X, y, strict=True), first_id):
        starts = [len(" ".join([*words[:index], ""])) for index in range(len(words) + 1)]
        spans = [
            {"start": starts[first], "end": starts[stop] - 1, "label": label}
            for first, stop, label in tags_to_spans(tags)
        ]
        yield {"id": number, **dict.fromkeys(["text", *fields], " ".join(words)), "spans": spans}
