"""Narrow a table of vectors so that it keeps what tells entities apart.

Principal components keep what varies most, which is mostly topic and language. So a small tagger
first learns a function of each wide row, and that function's values lead the narrow table.
"""

from itertools import chain

import numpy as np
from scipy.sparse import csr_array
from sklearn.decomposition import PCA

from sklearn_senna import WordVectors

from .corpus import Corpus
from .shipping import rounded

_HIDDEN, _BATCH, _WINDOW = 256, 2048, 5
_IGNORED = -100  # by PyTorch's losses


def _shares(table: WordVectors, words: list[str]) -> csr_array:
    """Give the (words, rows) matrix by which the table makes each word's vector."""
    if table._pieces:
        return table._pieces.shares(words, recase=True)
    rows = table._find(words)
    found = np.flatnonzero(rows >= 0)
    ones = np.ones(len(found), np.float32)
    return csr_array((ones, (found, rows[found])), shape=(len(words), len(table)))


def _learned_columns(table: WordVectors, corpus: Corpus, n_columns: int) -> np.ndarray:
    import torch
    from torch import nn

    torch.manual_seed(0)
    order = np.random.default_rng(0).permutation(len(corpus[0]))
    words = list(chain.from_iterable(corpus[0][index] for index in order))
    tags = list(chain.from_iterable(corpus[1][index] for index in order))
    names = {tag: number for number, tag in enumerate(sorted(set(tags) - {None}))}
    targets = torch.tensor([names.get(tag, _IGNORED) for tag in tags])
    types = {word: number for number, word in enumerate(dict.fromkeys(words))}
    type_ids, shares = np.array([types[word] for word in words]), _shares(table, list(types))
    cases = torch.tensor([[word[0].isupper(), word.isupper()] for word in types]).float()
    wide = torch.tensor(table.vectors - table.vectors.mean(axis=0))
    wide /= wide.std()

    of_row = nn.Sequential(
        nn.Dropout(0.2),
        nn.Linear(table.n_dimensions, _HIDDEN),
        nn.ReLU(),
        nn.Linear(_HIDDEN, n_columns),
    )
    tagger = nn.Sequential(
        nn.Dropout(0.2),
        nn.Conv1d(n_columns + 2, 96, _WINDOW, padding="same"),
        nn.ReLU(),
        nn.Conv1d(96, len(names), 1),
    )
    starts = range(0, len(words), _BATCH)
    optimizer = torch.optim.AdamW([*of_row.parameters(), *tagger.parameters()], weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 4e-3, len(starts), pct_start=0.1)
    for start in starts:
        ids = type_ids[start : start + _BATCH]
        bags = shares[ids]
        rows, members = np.unique(bags.indices, return_inverse=True)
        vectors = nn.functional.embedding_bag(
            torch.tensor(members),
            of_row(wide[rows]),
            torch.tensor(bags.indptr[:-1]).long(),
            mode="sum",
            per_sample_weights=torch.tensor(bags.data),
        )
        scores = tagger(torch.hstack([vectors, cases[ids]]).T).T
        optimizer.zero_grad()
        nn.functional.cross_entropy(scores, targets[start : start + _BATCH]).backward()
        optimizer.step()
        schedule.step()
    with torch.no_grad():
        return of_row.eval()(wide).numpy()


def narrowed(table: WordVectors, corpus: Corpus, n_learned: int, n_dimensions: int) -> WordVectors:
    """Give ``n_learned`` learned columns and then principal components, rounded for saving."""
    parts = [
        PCA(n_dimensions - n_learned, svd_solver="covariance_eigh").fit_transform(table.vectors)
    ]
    if n_learned:
        learned = _learned_columns(table, corpus, n_learned)
        parts.insert(0, learned - learned.mean(axis=0))
    narrow = WordVectors(table.words, rounded(np.hstack([p / p.std() for p in parts]), 1.9))
    narrow._pieces = table._pieces
    return narrow
