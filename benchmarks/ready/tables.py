"""Make narrow tables of words and of word pieces, which keep what tells entities apart.

Principal components keep what varies most, which is mostly topic and language. So a small tagger
learns a function of each wide vector, and that function's values become the narrow table. It is
then known for every word, also for those that no labelled text has.
"""

from itertools import chain
from typing import NamedTuple

import numpy as np
import torch
from scipy.sparse import csr_array
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from torch import nn

from sklearn_senna import WordVectors

from .corpus import Corpus
from .lexicons import Lexicon

_BATCH, _WINDOW, _N_EPOCHS = 2048, 5, 2
_IGNORED = -100  # by PyTorch's losses
# A word that is surely a name is kept as if it were so many times as frequent.
_NAME_BONUS = 8


class Widths(NamedTuple):
    words: int
    learned_of_pieces: int
    components_of_pieces: int  # principal ones, after the learned columns


def _standardised(matrix: np.ndarray) -> np.ndarray:
    centred = matrix - matrix.mean(axis=0)
    return centred / centred.std()


def _in_steps(standardised: np.ndarray) -> np.ndarray:
    """Round to whole numbers of half a deviation, which are kept in a byte each."""
    return np.round(2 * standardised).clip(-127, 127)


def _mean_of_rows(shares: csr_array, of_rows: "nn.Module") -> torch.Tensor:
    """Give ``shares @ of_rows(all rows)``, computing only the rows that have a share."""
    rows, members = np.unique(shares.indices, return_inverse=True)
    return nn.functional.embedding_bag(
        torch.tensor(members),
        of_rows(rows),
        torch.tensor(shares.indptr[:-1]).long(),
        mode="sum",
        per_sample_weights=torch.tensor(shares.data),
    )


class _PieceColumns(nn.Module):
    def __init__(self, table: WordVectors, n_columns: int) -> None:
        super().__init__()
        self.vectors = torch.tensor(_standardised(table.vectors))
        first = nn.Linear(table.n_dimensions, 192)
        self.layers = nn.Sequential(nn.Dropout(0.2), first, nn.ReLU(), nn.Linear(192, n_columns))

    def forward(self, rows: np.ndarray) -> torch.Tensor:
        return self.layers(self.vectors[rows])


class _WordColumns(nn.Module):
    """Reads entries: the words of all the lexicons, laid end to end.

    The lexicons' vectors are not aligned, so each has a first layer of its own.
    """

    def __init__(self, lexicons: list[Lexicon], n_columns: int) -> None:
        super().__init__()
        self.lexicons = lexicons
        self.starts = np.cumsum([0, *(len(lexicon.words) for lexicon in lexicons)])
        self.firsts = nn.ModuleList(
            nn.Linear(lexicon.vectors.shape[1], 192) for lexicon in lexicons
        )
        self.of_ranks = nn.Linear(5, 192)
        self.dropout = nn.Dropout(0.2)
        self.last = nn.Sequential(nn.ReLU(), nn.Linear(192, n_columns))

    def forward(self, entries: np.ndarray) -> torch.Tensor:
        parts = np.split(entries, np.searchsorted(entries, self.starts[1:-1]))
        hidden = []
        for lexicon, first, start, part in zip(
            self.lexicons, self.firsts, self.starts, parts, strict=False
        ):
            vectors = torch.tensor(lexicon.vectors[lexicon.rows[part - start]])
            vectors = nn.functional.normalize(vectors) * vectors.shape[1] ** 0.5
            ranks = torch.tensor(lexicon.ranks[part - start]).log() - 11
            cases = torch.hstack([ranks, 3 * torch.tanh(ranks[:, :1] - ranks[:, 1:])])
            hidden.append(first(self.dropout(vectors)) + self.of_ranks(cases))
        return self.last(torch.vstack(hidden))


def _entry_shares(lexicons: list[Lexicon], words: list[str]) -> csr_array:
    """Give a (words, entries) matrix. A word's share is larger where it is more frequent."""
    places = {word: place for place, word in enumerate(words)}
    owners = np.array([places.get(word, -1) for lexicon in lexicons for word in lexicon.words])
    weights = np.concatenate([lexicon.ranks.min(axis=1) ** -0.5 for lexicon in lexicons])
    entries = np.flatnonzero(owners >= 0)
    owners, weights = owners[entries], weights[entries]
    shares = (weights / np.bincount(owners, weights)[owners]).astype(np.float32)
    n_entries = sum(len(lexicon.words) for lexicon in lexicons)
    return csr_array((shares, (owners, entries)), shape=(len(words), n_entries))


def _learn(
    of_words: _WordColumns, of_pieces: _PieceColumns, pieces: WordVectors, corpus: Corpus, n: int
) -> None:
    """Train both functions under one tagger, which reads their ``n`` columns."""
    rng = np.random.default_rng(0)
    order = np.concatenate([rng.permutation(len(corpus[0])) for _ in range(_N_EPOCHS)])
    tags = list(chain.from_iterable(corpus[1][index] for index in order))
    names = {tag: number for number, tag in enumerate(sorted(set(tags) - {None}))}
    targets = torch.tensor([names.get(tag, _IGNORED) for tag in tags])
    types = {word: i for i, word in enumerate(dict.fromkeys(chain.from_iterable(corpus[0])))}
    type_ids = np.array([types[word] for index in order for word in corpus[0][index]])
    lowered, lowered_ids = np.unique([word.lower()[:40] for word in types], return_inverse=True)
    word_shares = _entry_shares(of_words.lexicons, lowered.tolist())[lowered_ids]
    piece_shares = pieces._pieces.shares(list(types), recase=True)
    cases = torch.tensor([[word[0].isupper(), word.isupper()] for word in types]).float()

    tagger = nn.Sequential(
        nn.Dropout(0.15),
        nn.Conv1d(n + cases.shape[1], 96, _WINDOW, padding="same"),
        nn.ReLU(),
        nn.Conv1d(96, len(names), 1),
    )
    starts = range(0, len(tags), _BATCH)
    weights = nn.ModuleList([of_words, of_pieces, tagger]).parameters()
    optimizer = torch.optim.AdamW(weights, weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 4e-3, len(starts), pct_start=0.1)
    for start in starts:
        ids, uses = np.unique(type_ids[start : start + _BATCH], return_inverse=True)
        # Each is hidden now and then, so that the other learns all that it can.
        is_shown = torch.rand(len(ids), 2) > 0.15
        from_words = _mean_of_rows(word_shares[ids], of_words) * is_shown[:, :1]
        from_pieces = _mean_of_rows(piece_shares[ids], of_pieces) * is_shown[:, 1:]
        scores = tagger(torch.hstack([from_words, from_pieces, cases[ids]])[uses].T).T
        optimizer.zero_grad()
        nn.functional.cross_entropy(scores, targets[start : start + _BATCH]).backward()
        optimizer.step()
        schedule.step()


def _all_rows(of_rows: nn.Module, n_rows: int) -> np.ndarray:
    with torch.no_grad():
        blocks = np.array_split(np.arange(n_rows), n_rows // 20_000 + 1)
        return np.vstack([of_rows.eval()(block).numpy() for block in blocks])


def _kept_words(lexicons: list[Lexicon], columns: np.ndarray, corpus: Corpus) -> list[str]:
    """Choose each lexicon's most frequent words, favouring those that look like names."""
    pairs = (pair for sentence in zip(*corpus, strict=True) for pair in zip(*sentence, strict=True))
    is_name = {word.lower()[:40]: tag != "O" for word, tag in pairs if tag}
    shares = _entry_shares(lexicons, list(is_name))
    is_known = np.diff(shares.indptr) > 0
    probe = LogisticRegression().fit(
        (shares @ columns)[is_known], np.array([*is_name.values()])[is_known]
    )
    likeness = probe.predict_proba(columns)[:, 1]
    kept, start = {}, 0
    for lexicon in lexicons:
        bonus = _NAME_BONUS ** likeness[start : (start := start + len(lexicon.words))]
        best = np.argsort(lexicon.ranks.min(axis=1) / bonus)[: lexicon.n_kept]
        kept |= dict.fromkeys(lexicon.words[index] for index in best)
    return sorted(kept)  # which also makes the file smaller


def learned_tables(
    lexicons: list[Lexicon], pieces: WordVectors, corpus: Corpus, widths: Widths
) -> tuple[WordVectors, WordVectors]:
    """Give a table of words and one of pieces, rounded for saving."""
    torch.manual_seed(0)
    of_words = _WordColumns(lexicons, widths.words)
    of_pieces = _PieceColumns(pieces, widths.learned_of_pieces)
    _learn(of_words, of_pieces, pieces, corpus, widths.words + widths.learned_of_pieces)

    columns = _all_rows(of_words, of_words.starts[-1])
    words = _kept_words(lexicons, columns, corpus)
    word_matrix = _standardised(_entry_shares(lexicons, words) @ columns)

    pca = PCA(widths.components_of_pieces, svd_solver="covariance_eigh")
    parts = _all_rows(of_pieces, len(pieces)), pca.fit_transform(pieces.vectors)
    narrow = WordVectors(pieces.words, _in_steps(np.hstack([*map(_standardised, parts)])))
    narrow._pieces = pieces._pieces
    return WordVectors(words, _in_steps(word_matrix)), narrow
