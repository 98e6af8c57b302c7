"""The corpora, read from the folder that SENNA_DATA names."""

import os
from pathlib import Path

from sklearn_senna.io import TextCorpus, read_conll, read_conllu, read_props

FILES = {
    "conll2003": "conll2003/{}.txt",
    "conll2000": "conll2000/{}.txt",
    "ud_ewt": "ud_ewt/{}.conllu",
    "ncbi_disease": "ncbi_disease/{}.tsv",
    "zh_resume_ner": "zh_resume_ner/{}.char.bmes",
    "ud_hu_szeged": "ud_hu_szeged/{}.conllu",
    "ud_zh_gsd": "ud_zh_gsd/{}.conllu",
    "wnut17": "wnut17/{}.conll",
}
# These have no place in the tables of full corpora.
FURTHER_FILES = {
    "mit_restaurant": "mit_restaurant/{}.txt",
}
# A name with a colon trains on the corpus's first sentences only.
NAMES = (*FILES, "conll2003:300", "conll2003:1000")
BERT = "google-bert/bert-base-cased"
VECTORS = "vectors/en_150k_300d.bin.gz"


def data_path(relative: str) -> Path:
    if not os.environ.get("SENNA_DATA"):
        raise SystemExit("Set SENNA_DATA to the folder of corpora; docs/benchmarks.rst lists them.")
    return Path(os.environ["SENNA_DATA"]) / relative


def read_split(corpus: str, split: str) -> tuple[list, list]:
    if corpus == "srl_ewt":
        return read_props(data_path(f"srl_ewt/{split}.txt"))
    path = data_path((FILES | FURTHER_FILES)[corpus].format(split))
    return read_conllu(path) if path.suffix == ".conllu" else read_conll(path)


def load(name: str, split: str) -> tuple[list, list, list, list]:
    """Give training sentences and tags, then those of the "dev" or "test" split."""
    corpus, _, size = name.partition(":")
    X, y = read_split(corpus, "train")
    if (corpus, split) == ("conll2000", "dev"):  # it has none, so its last tenth serves
        cut = len(X) * 9 // 10
        return X[:cut], y[:cut], X[cut:], y[cut:]
    end = int(size) if size else None
    return X[:end], y[:end], *read_split(corpus, split)


def news() -> list[list[str]]:
    """Give 2.05 million tokens of unlabelled news."""
    sentences = []
    for name, n_tokens in {
        "ag_news": 250_000,
        "reuters_train": 300_000,
        "news_lm1b": 1_500_000,
    }.items():
        for sentence in TextCorpus(data_path(f"unlabelled/{name}.txt.gz")):
            sentences.append(sentence)
            if (n_tokens := n_tokens - len(sentence)) <= 0:
                break
    return sentences
