"""The corpora of labelled texts, read from the folder that SENNA_DATA names."""

from .corpora import data_path

NAMES = ("trec", "mr", "r8", "thucnews", "c50")


def lines(path: str, encoding: str = "utf-8") -> list[str]:
    return data_path(path).read_bytes().decode(encoding).strip().split("\n")


def _read(name: str, split: str) -> list[tuple[str, str]]:
    if name == "trec":
        file = {"train": "train_5500", "test": "TREC_10"}[split]
        rows = lines(f"trec/{file}.label", "latin-1")
        return [(row.split(" ", 1)[1], row.split(":")[0]) for row in rows]
    if name == "mr":  # it has no standard split, so every tenth line is the test
        return [
            (row, label)
            for label in ("pos", "neg")
            for index, row in enumerate(lines(f"mr/rt-polarity.{label}", "latin-1"))
            if (index % 10 == 0) == (split == "test")
        ]
    rows = lines(f"{name}/{split}.{'tsv' if name == 'c50' else 'txt'}")
    return [tuple(row.strip().split("\t")[:: 1 if name == "thucnews" else -1]) for row in rows]


def load(name: str, split: str) -> tuple[list, list, list, list]:
    """Give training texts and labels, then those of "test", or of "dev": a fifth of training."""
    train = _read(name, "train")
    if split == "test":
        held = _read(name, "test")
    else:  # in runs, as neighbouring articles share a story
        held = [pair for index, pair in enumerate(train) if index // 10 % 5 == 4]
        train = [pair for index, pair in enumerate(train) if index // 10 % 5 < 4]
    return tuple(list(part) for pairs in (train, held) for part in zip(*pairs, strict=True))
