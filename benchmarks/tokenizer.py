"""The default tokenizer against the treebank's words, and Chinese segmentation by a tagger."""

from pathlib import Path

from sklearn_senna import SennaTagger, Tokenizer
from sklearn_senna.tags import spans_to_tags

from .corpora import data_path, read_split
from .measure import fit_once, print_row, seconds

ROWS = ("english", "chinese")


def _extents(words: list[str]) -> list[tuple[int, int]]:
    """Count without white space, so that two splits of one text can be compared."""
    extents, start = [], 0
    for word in words:
        extents.append((start, start := start + len("".join(word.split()))))
    return extents


def _token_f1(gold: list[list[str]], found: list[list[str]]) -> float:
    pairs = zip(gold, found, strict=True)
    n_right = sum(len(set(_extents(true)) & set(_extents(guess))) for true, guess in pairs)
    return 200 * n_right / sum(map(len, gold + found))


def _prepare_segmenter(seed: int) -> tuple:
    sentences = read_split("ud_zh_gsd", "train")[0]
    X = [list("".join("".join(words).split())) for words in sentences]
    y = [
        spans_to_tags([(*extent, "") for extent in _extents(words)], len(characters), "BMES")
        for words, characters in zip(sentences, X, strict=True)
    ]
    return SennaTagger(random_state=seed), X, y


def run(names: list[str], split: str, n_seeds: int, folder: Path) -> None:
    print_row(f"{split} split", "token F1", "tokens/s")
    for name in names:
        if name == "english":
            gold, tokenizer = read_split("ud_ewt", split)[0], Tokenizer()
            lines = data_path(f"ud_ewt/{split}.conllu").read_text("utf-8").split("\n")
            texts = [line.partition(" = ")[2] for line in lines if line.startswith("# text = ")]
        else:
            gold = read_split("ud_zh_gsd", split)[0]
            tokenizer = Tokenizer(fit_once(folder, "segmenter-0", _prepare_segmenter, 0).model())
            texts = list(map("".join, gold))
        found = tokenizer.transform(texts)
        speed = sum(map(len, found)) / min(seconds(tokenizer.transform, texts) for _ in range(3))
        print_row(name, f"{_token_f1(gold, found):.2f}", f"{speed:,.0f}")
