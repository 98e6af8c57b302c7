"""What ``"auto"`` means for each setting, given the corpus."""

from collections.abc import Mapping
from typing import Any

import numpy as np


def resolve_settings(params: Mapping[str, Any], n_sentences: int, n_tokens: int) -> dict[str, Any]:
    """Give the parameters with every ``"auto"`` of the network and its training filled in."""
    # A small corpus needs more passes, and smaller batches, to get enough updates.
    scale = n_tokens / 200_000
    batch_tokens = np.clip(1024 * scale**0.5, 192, 4096)
    automatic = {
        "architecture": "window",
        "window_size": 5,
        "hidden_layer_sizes": (256,),
        "dropout": 0.3,
        "learning_rate_init": 3e-3 if params["solver"] == "adam" else 0.01,
        "max_iter": int(np.clip(round(10 * scale**-0.35), 3, 40)),
        "batch_size": max(1, round(batch_tokens * n_sentences / n_tokens)),
    }
    settings = dict(params)
    settings.update({name: value for name, value in automatic.items() if params[name] == "auto"})
    settings["hidden_layer_sizes"] = np.atleast_1d(settings["hidden_layer_sizes"]).tolist()
    return settings
