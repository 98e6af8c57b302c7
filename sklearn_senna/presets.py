"""Named settings: dicts of parameters, for :class:`~sklearn_senna.SennaTagger` unless stated.

Examples
--------
>>> from sklearn_senna import SennaTagger
>>> tagger = SennaTagger(**{**COLLOBERT_WINDOW, "likelihood": "word"})
>>> tagger.activation, tagger.hidden_layer_sizes
('hardtanh', (300,))
"""

from ._finding import ready_patterns
from ._utils.types import State

__all__ = [
    "ACCURATE",
    "COLLOBERT_LANGUAGE_MODEL",
    "COLLOBERT_SENTENCE",
    "COLLOBERT_WINDOW",
    "PATTERNS",
]

#: For :class:`~sklearn_senna.RuleTagger`'s ``patterns``: ``EMAIL``, ``URL``, ``PHONE``, ``IP``,
#: ``MAC``, ``COORDINATES``, ``CARD`` and ``IBAN`` (both with their checksums), ``SECRET`` (keys and
#: tokens), ``DATE``, ``MONEY`` and ``PERCENT``.
#:
#: :meta hide-value:
PATTERNS = ready_patterns.PATTERNS

#: The most accurate single network with no transformer: wider, and trained twice as long. It is
#: meant for use with ``word_vectors``, best with a table of words and one from ``from_hub``.
ACCURATE: State = {"hidden_layer_sizes": (192,), "max_iter": "long", "word_dropout": 0.2}

#: The window network of Collobert et al. (2011), trained by the paper's rule. The paper's rate of
#: 0.01 needs hours, so this has ten times that; much more, and training can diverge.
COLLOBERT_WINDOW: State = {
    "architecture": "window",
    "likelihood": "sentence",
    "window_size": 5,
    "embedding_size": 50,
    "word_features": ("case",),
    "hidden_layer_sizes": (300,),
    "activation": "hardtanh",
    "dropout": 0.0,
    "word_dropout": 0.0,
    "solver": "fan_in_sgd",
    "learning_rate_init": 0.1,
    "batch_size": 16,
    "max_iter": 20,
}

#: The paper's sentence network, for semantic roles.
COLLOBERT_SENTENCE: State = {
    **COLLOBERT_WINDOW,
    "architecture": "sentence",
    "window_size": 3,
    "hidden_layer_sizes": (300, 500),
    "pooling": "max",
    "learning_rate_init": 0.01,
}

#: The paper's language model, for :class:`~sklearn_senna.RankingLanguageModel`: every window,
#: against one word drawn uniformly. It needs far more time and text than the defaults.
COLLOBERT_LANGUAGE_MODEL: State = {
    "window_size": 11,
    "embedding_size": 50,
    "hidden_layer_sizes": (100,),
    "activation": "hardtanh",
    "n_corrupt": 1,
    "sampling_power": 0.0,
    "subsample": None,
    "solver": "fan_in_sgd",
    "learning_rate_init": 0.01,
}
