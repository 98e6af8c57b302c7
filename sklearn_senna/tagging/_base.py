"""What taggers have in common."""

from collections.abc import Sequence
from typing import Any, ClassVar, Self

import numpy as np

from .._base import NeuralEstimator, PlainStateEstimator, new_rng
from .._encoding.grid import PADDING, grid_inputs, one_sentence_a_row
from .._encoding.sentences import Tokens, check_sentences
from .._encoding.tagset import TagSet
from .._encoding.tokens import EncodedTokens, TokenEncoder
from .._params import (
    AUTO,
    FLAG,
    NOT_NEGATIVE,
    SOLVER,
    STRING,
    Rule,
    check_params,
    instance_of,
    one_of,
    whole,
)
from ..tags import SCHEMES
from ._corpus import Corpus
from ._fitting import fit_tagger
from ._predictor import Predictor, build_predictor, refuse_lacking


class SequenceEstimator(PlainStateEstimator):
    """An estimator of tagged sentences. It is no classifier, whose folds fail on ragged ``y``."""

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        tags.input_tags.string = tags.input_tags.dict = tags.target_tags.required = True
        return tags


class Tagger(SequenceEstimator):
    """A tagger of one task, whose runtime is a ``Decoder``."""

    engine = "auto"

    def predict(self, X: Any) -> np.ndarray:
        """Give each sentence its best legal path of tags.

        Parameters
        ----------
        X : sequence of sentences
            As for :meth:`fit`.

        Returns
        -------
        ndarray of object, shape (n_sentences,)
            A list of tags for each sentence, in the scheme of the training tags.
        """
        return self._fitted_runtime().tags(X, self.engine)

    def predict_proba(self, X: Any) -> list[np.ndarray]:
        """Give each tag's probability at each token, summed over all legal paths.

        Parameters
        ----------
        X : sequence of sentences
            As for :meth:`fit`.

        Returns
        -------
        list of ndarray of shape (n_tokens, n_classes)
            Columns follow ``classes_``. An IOB1 tag depends on its neighbour, so in that scheme
            these are the probabilities of the IOB2 tags.
        """
        return self._fitted_runtime().probabilities(X, self.engine)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Give span F1 for a span scheme, and token accuracy for plain tags.

        Where tokens have a ``"predicate"`` column, its own ``V`` and ``C-V`` spans are left out.

        Parameters
        ----------
        X : sequence of sentences
            As for :meth:`fit`.
        y : sequence of sequences of tags
            The true tags.
        sample_weight : array-like of shape (n_sentences,), optional
            Each sentence's weight.

        Returns
        -------
        float
            From 0 to 1.
        """
        predictor = self._fitted_runtime()
        return Corpus.checked(X, y, sample_weight, None, "").score(predictor, self.engine)


class NetworkTagger(NeuralEstimator, Tagger):
    """A tagger that is one Keras network."""

    _rules: ClassVar[dict[str, Rule]] = {
        **NeuralEstimator._rules,
        "activation": one_of("relu", "hardtanh", "tanh"),
        "embedding_size": whole(1),
        "fine_tune_vectors": FLAG,
        "word_features": one_of(None) | instance_of(list, tuple, description="a list of names"),
        "word_column": STRING,
        "tag_scheme": one_of("auto", "plain", *SCHEMES),
        "solver": AUTO | SOLVER,
        "weight_decay": AUTO | NOT_NEGATIVE,
    }
    # The settings that a subclass does not offer as parameters.
    _fixed: ClassVar[dict[str, Any]] = {}

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        *,
        groups: Any = None,
        X_val: Any = None,
        y_val: Any = None,
        keras_callbacks: Sequence[Any] | None = None,
    ) -> Self:
        """Train a new network.

        Ctrl-C ends training with a warning and keeps the best epoch's weights, or without early
        stopping the latest. If the call fails, the tagger stays as it was.

        Parameters
        ----------
        X : sequence of sentences
            Each a sequence of tokens. A token is a str, or a dict of columns.
        y : sequence of sequences of str or int
            One tag for each token.
        sample_weight : array-like of shape (n_sentences,), optional
            Each sentence's weight in the loss.
        groups : array-like of shape (n_sentences,), optional
            Sentences of one group, such as a document, stay on one side of the early-stopping
            split.
        X_val, y_val : as X and y, optional
            Data to score after each epoch.
        keras_callbacks : list of keras.callbacks.Callback, optional
            Their logs hold ``"loss"`` and, with validation data, ``"val_score"``.

        Returns
        -------
        self
        """
        check_params(self, self._rules)
        corpus = Corpus.checked(X, y, sample_weight, groups, self.word_column)
        validation = Corpus.checked_for_validation(X_val, y_val, self.word_column)
        params = self.get_params(deep=False) | self._fixed
        self._adopt(
            fit_tagger(
                params, corpus, validation, new_rng(self.random_state), keras_callbacks or ()
            )
        )
        return self

    def _build_runtime(self) -> Predictor:
        tagset, encoder = TagSet(self.tag_scheme_, self.transition_tags_), self.encoder_
        return build_predictor(self.network_, TokenEncoder.restore(encoder), tagset, self.weights_)

    def _encoded(self, X: Any) -> EncodedTokens:
        encoder = self._fitted_runtime().encoder
        tokens = Tokens(check_sentences(X), encoder.word_column)
        refuse_lacking([name for name in encoder.required if len(tokens) and not tokens.has(name)])
        return encoder.encode(tokens)


def padded(encoded: EncodedTokens) -> dict[str, np.ndarray]:
    grid = one_sentence_a_row(encoded.offsets, np.arange(len(encoded.offsets) - 1))
    mask = grid != PADDING
    return grid_inputs(encoded.take(grid[mask]), mask)
