"""Plain definitions that the fast code is held to, and other shared helpers."""

import itertools
import string
import subprocess
import sys

import numpy as np
from scipy.special import logsumexp

from sklearn_senna import SennaTagger


def enumerate_paths(scores, transitions, start, end=None):
    """Give every path through one sentence's (time, tags) scores, and its log probability."""
    scores, transitions, start = (np.asarray(a, float) for a in (scores, transitions, start))
    time, n_tags = scores.shape
    paths = np.array(list(itertools.product(range(n_tags), repeat=time)))
    totals = start[paths[:, 0]] + scores[np.arange(time), paths].sum(axis=1)
    totals += transitions[paths[:, :-1], paths[:, 1:]].sum(axis=1)
    totals += 0 if end is None else np.asarray(end, float)[paths[:, -1]]
    return paths, totals - logsumexp(totals)


def path_log_probability(tags, *chain):
    paths, log_probabilities = enumerate_paths(*chain)
    return log_probabilities[(paths == np.asarray(tags)).all(axis=1)].item()


def path_marginals(scores, *chain):
    paths, log_probabilities = enumerate_paths(scores, *chain)
    return np.einsum("p,ptk->tk", np.exp(log_probabilities), np.eye(scores.shape[1])[paths])


def best_path(*chain):
    paths, log_probabilities = enumerate_paths(*chain)
    return paths[log_probabilities.argmax()].tolist()


def small_tagger(**params):
    defaults = {"hidden_layer_sizes": 16, "embedding_size": 8, "word_features": ("case",)}
    training = {"solver": "adam", "max_iter": 30, "learning_rate_init": 0.03, "dropout": 0}
    return SennaTagger(**{**defaults, **training, "random_state": 0, **params})


def run_python(code, *arguments, **options):
    command = [sys.executable, "-c", code, *map(str, arguments)]
    finished = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert finished.returncode == 0, finished.stderr
    return finished


def tiny_encoder(folder, seed=0):
    """Save a BERT with random weights, two layers and 32 positions, which spells most words out."""
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "the", "left", *string.ascii_letters]
    pieces += ["##" + letter for letter in string.ascii_letters]
    vocabulary = {piece: index for index, piece in enumerate(pieces)}
    BertTokenizer(vocabulary, do_lower_case=False).save_pretrained(folder)
    torch.manual_seed(seed)
    sizes = {"hidden_size": 8, "intermediate_size": 8, "max_position_embeddings": 32}
    depth = {"num_hidden_layers": 2, "num_attention_heads": 2, "initializer_range": 0.5}
    BertModel(BertConfig(vocab_size=len(pieces), **sizes, **depth)).save_pretrained(folder)
