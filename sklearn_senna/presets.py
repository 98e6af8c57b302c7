"""Named settings: dicts of :class:`~sklearn_senna.SennaTagger` parameters.

Examples
--------
>>> from sklearn_senna import SennaTagger
>>> tagger = SennaTagger(**{**COLLOBERT_WINDOW, "likelihood": "word"})
>>> tagger.activation, tagger.hidden_layer_sizes
('hardtanh', (300,))
"""

from typing import Any

__all__ = ["COLLOBERT_SENTENCE", "COLLOBERT_WINDOW"]

#: The window network of Collobert et al. (2011), trained as in the paper.
COLLOBERT_WINDOW: dict[str, Any] = {
    "architecture": "window",
    "likelihood": "sentence",
    "window_size": 5,
    "embedding_size": 50,
    "word_features": ("case",),
    "hidden_layer_sizes": (300,),
    "activation": "hardtanh",
    "dropout": 0.0,
    "solver": "fan_in_sgd",
    "learning_rate_init": 0.01,
    "batch_size": 16,
    "max_iter": 50,
}

#: The paper's sentence network, for semantic roles.
COLLOBERT_SENTENCE: dict[str, Any] = {
    **COLLOBERT_WINDOW,
    "architecture": "sentence",
    "window_size": 3,
    "hidden_layer_sizes": (300, 500),
    "pooling": "max",
    "max_iter": 20,
}
