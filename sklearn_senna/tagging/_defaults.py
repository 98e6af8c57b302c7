"""What ``"auto"`` means for each setting, given the corpus."""

from collections.abc import Mapping
from typing import Any

import numpy as np

# Batch sizes are in tokens, and with the epochs are those of a corpus of 200,000 tokens.
_BY_ARCHITECTURE: dict[str, dict[str, Any]] = {
    "window": {
        "window_size": 5,
        "hidden_layer_sizes": (128,),
        "dropout": 0.35,
        "solver": "muon",
        "learning_rate_init": 7.5e-3,
        "weight_decay": 0.1,
        "batch_size": 1536,
        "max_iter": 7,
    },
    "sentence": {
        "window_size": 3,
        "hidden_layer_sizes": (300, 500),
        "dropout": 0.12,
        "solver": "muon",
        "learning_rate_init": 6e-3,
        "weight_decay": 0.1,
        "batch_size": 512,
        "max_iter": 7,
    },
    "dilated": {
        "window_size": 3,
        "hidden_layer_sizes": (192,),
        "dropout": 0.2,
        "solver": "muon",
        "learning_rate_init": 5e-3,
        "weight_decay": 0.1,
        "batch_size": 768,
        "max_iter": 14,
    },
    "recurrent": {
        "window_size": 3,
        "hidden_layer_sizes": (192,),
        "dropout": 0.35,
        "solver": "muon",
        "learning_rate_init": 5e-3,
        "weight_decay": 0.1,
        "batch_size": 768,
        "max_iter": 14,
    },
    "greedy": {
        "hidden_layer_sizes": (128,),
        "dropout": 0.25,
        "solver": "adam",
        "learning_rate_init": 6e-3,
        "weight_decay": 0.0,
        "batch_size": 1024,
        "max_iter": 8,
    },
}
_WITH_VECTORS = {"dropout": 0.45, "word_dropout": 0.2}
_PAPER_RATE = 0.01
_PREDICATE_EVERY = {"dilated": 3, "recurrent": 2}


def _architecture(params: Mapping[str, Any], has_predicate: bool) -> str:
    automatic = "recurrent" if has_predicate else "window"
    return automatic if params["architecture"] == "auto" else params["architecture"]


def has_vectors(params: Mapping[str, Any]) -> bool:
    return params["word_vectors"] not in (None, [], ())


def embedding_size(params: Mapping[str, Any], has_predicate: bool) -> int:
    automatic = 48 if _architecture(params, has_predicate) == "window" else 64
    return automatic if params["embedding_size"] == "auto" else int(params["embedding_size"])


def resolve_settings(
    params: Mapping[str, Any], n_sentences: int, n_tokens: int, has_predicate: bool
) -> dict[str, Any]:
    """Give the parameters with every ``"auto"`` of the network and its training filled in."""
    architecture = _architecture(params, has_predicate)
    automatic = {"architecture": architecture, **_BY_ARCHITECTURE[architecture]}
    # A network that is asked for by name is that network alone.
    automatic["sentence_mean"] = params["architecture"] == "auto" and not has_predicate
    automatic["word_dropout"] = 0.0
    if architecture == "window" and has_vectors(params):
        automatic |= _WITH_VECTORS
    if params["solver"] == "fan_in_sgd":
        automatic["learning_rate_init"] = _PAPER_RATE
    # A small corpus needs more passes, and smaller batches, to get enough updates.
    scale = n_tokens / 200_000
    automatic["max_iter"] = int(np.clip(round(automatic["max_iter"] * scale**-0.35), 3, 40))
    n_epochs = {"auto": automatic["max_iter"], "long": 2 * automatic["max_iter"]}.get(
        params["max_iter"], params["max_iter"]
    )
    fewest = 192
    if architecture == "window":
        # Its step is mostly overhead below 400 tokens, but a fit needs some 200 steps.
        fewest = np.clip(n_tokens * n_epochs // 200, 64, 400)
        if fewest < 400:  # Muon ends better, but Adam starts sooner
            automatic["solver"] = "adam"
    batch_tokens = np.clip(automatic["batch_size"] * scale**0.5, fewest, 4096)
    automatic["batch_size"] = batch_tokens * n_sentences / n_tokens  # need not be whole
    chosen = {name: value for name, value in automatic.items() if params.get(name) == "auto"}
    return {**params, **chosen, "max_iter": n_epochs}


def describe_network(settings: Mapping[str, Any], has_predicate: bool) -> dict[str, Any]:
    """Give, as plain data, all that shapes the network between its inputs and its tags."""
    is_greedy = settings["architecture"] == "greedy"
    network: dict[str, Any] = {
        "architecture": str(settings["architecture"]),
        "activation": str(settings["activation"]),
        "window_size": int(settings["n_words" if is_greedy else "window_size"]),
        "hidden_layer_sizes": np.atleast_1d(settings["hidden_layer_sizes"]).tolist(),
    }
    if network["architecture"] == "sentence":
        network |= {
            "pooling": str(settings["pooling"]),
            "max_distance": int(settings["max_distance"]),
        }
    if network["architecture"] == "dilated":
        network["dilations"] = list(map(int, settings["dilations"]))
    if network["architecture"] == "recurrent":
        network["n_layers"] = int(settings["n_layers"])
    if every := _PREDICATE_EVERY.get(network["architecture"]):
        n_layers = network.get("n_layers") or len(network["dilations"])
        network["predicate_depths"] = list(range(0, n_layers, every)) if has_predicate else []
    if is_greedy:
        network["n_tags"] = int(settings["n_tags"])
    else:
        network["sentence_mean"] = bool(settings["sentence_mean"])
    return network
