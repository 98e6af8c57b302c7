"""What taggers have in common."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np

from .._base import NeuralEstimator, PlainStateEstimator, new_rng
from .._encoding.sentences import Tokens, check_sentences, is_sequence
from .._encoding.tagset import TagSet
from .._encoding.tokens import EncodedTokens, TokenEncoder
from .._params import (
    AUTO,
    FEATURE_NAMES,
    FLAG,
    NOT_NEGATIVE,
    SOLVER,
    STRING,
    Rule,
    check_params,
    one_of,
    whole,
)
from .._runtime.shapes import damaged
from .._streams import answer_stream
from ..tags import SCHEMES, Span
from ..text._tokenizer import TOKENIZER, Tokenizer, as_tokenizer
from ._corpus import Corpus
from ._decoder import Request, object_array
from ._fitting import fit_tagger
from ._predictor import CHUNK_TOKENS, Predictor, build_predictor


def tag_stream(X: Any, answer: Callable[[list[Any], int], Iterable[Any]]) -> Iterator[Any]:
    return answer_stream(X if is_sequence(X) else check_sentences(X), 4 * CHUNK_TOKENS, answer)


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

    def _request(self, X: Any) -> Request:
        return Request(X, self.engine)

    def _answers(self, X: Any, method: str) -> list[Any]:
        decoder = self._fitted_runtime()
        return decoder.answers(self._request(X), getattr(decoder, method))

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
        return object_array(self._answers(X, "tags"))

    def predict_iter(self, X: Iterable[Any]) -> Iterator[list[Any]]:
        """Tag a stream of sentences, in memory that does not grow with it.

        About 8,000 tokens are read ahead. A bad sentence raises an error with its position, once
        those before it have been answered.

        Parameters
        ----------
        X : iterable of sentences
            Such as a generator; it is read once.

        Returns
        -------
        iterator of lists of tags
            One list for each sentence, in order.
        """
        decoder = self._fitted_runtime()

        def answer(batch: list[Any], first: int) -> list[Any]:
            return decoder.answers(replace(self._request(batch), first=first), decoder.tags)

        return tag_stream(X, answer)

    def predict_spans(self, X: Any) -> list[list[tuple[Span, float]]]:
        """Give the spans of each sentence's best path, with the probability of each.

        That is the probability of all paths that hold exactly this span: the same ends and label.

        Parameters
        ----------
        X : sequence of sentences
            As for :meth:`fit`.

        Returns
        -------
        list of lists of (Span, float)
            Each sentence's spans, in order.
        """
        if self._fitted_runtime().tagset.scheme is None:
            raise ValueError(
                "this tagger's tags are plain and mark no spans; use predict and predict_proba."
            )
        return self._answers(X, "spans")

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
        return self._answers(X, "probabilities")

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Give span F1 for a span scheme, and token accuracy for plain tags.

        Where tokens have a ``"predicate"`` column, its own ``V`` and ``C-V`` spans are left out.

        Parameters
        ----------
        X : sequence of sentences
            As for :meth:`fit`.
        y : sequence of sequences of tags
            The true tags. With partial labels, only the tokens and spans that they bear on count.
        sample_weight : array-like of shape (n_sentences,), optional
            Each sentence's weight.

        Returns
        -------
        float
            From 0 to 1.
        """
        predictor, n_jobs = self._fitted_runtime(), self._request(X).n_jobs
        return Corpus.checked(X, y, sample_weight, None, "").score(predictor, self.engine, n_jobs)


class NetworkTagger(NeuralEstimator, Tagger):
    """A tagger that is one Keras network."""

    _rules: ClassVar[dict[str, Rule]] = {
        **NeuralEstimator._rules,
        "activation": one_of("relu", "hardtanh", "tanh"),
        "embedding_size": AUTO | whole(1),
        "word_dropout": NeuralEstimator._rules["dropout"],
        "max_iter": one_of("auto", "long") | whole(1),
        "fine_tune_vectors": FLAG,
        "word_features": FEATURE_NAMES,
        "word_column": STRING,
        "tag_scheme": one_of("auto", "plain", *SCHEMES),
        "tokenizer": TOKENIZER,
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
        """Train the network.

        Ctrl-C ends training with a warning and keeps the best epoch's weights, or without early
        stopping the latest. If the call fails, the tagger stays as it was.

        Parameters
        ----------
        X : sequence of sentences
            Each a sequence of tokens. A token is a str, or a dict of columns.
        y : sequence of sequences of str or int
            One tag for each token. Except for :class:`GreedyTagger`, None leaves a token
            unlabelled, and a set means one of its tags.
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
        goes_on = getattr(self, "warm_start", False)
        return self._train((X, y, sample_weight, groups), (X_val, y_val), keras_callbacks, goes_on)

    def _train(
        self, data: tuple, held_out: tuple, callbacks: Any, goes_on: bool, **settings: Any
    ) -> Self:
        check_params(self, self._rules)
        X, y, sample_weight, groups = data
        corpus = Corpus.checked(X, y, sample_weight, groups, self.word_column)
        validation = Corpus.checked_for_validation(held_out[0], held_out[1], self.word_column)
        params = self.get_params(deep=False) | self._fixed | settings
        rng, earlier = new_rng(self.random_state), goes_on and getattr(self, "_runtime", None)
        if earlier:  # or every call would draw the same order and dropout
            rng = np.random.default_rng([rng.integers(2**31), self.n_iter_])
        fitted = fit_tagger(params, corpus, validation, rng, callbacks or (), earlier or None)
        if earlier:
            fitted["loss_curve_"] = self.loss_curve_ + fitted["loss_curve_"]
            fitted["n_iter_"] += self.n_iter_
        self._adopt(fitted)
        return self

    def _build_runtime(self) -> Predictor:
        tagset = TagSet(self.tag_scheme_, self.transition_tags_)
        encoder = TokenEncoder.restore(self.encoder_)
        predictor = build_predictor(self.network_, encoder, tagset, self.weights_)
        if not 1e-6 < self.temperature_ < 1e6:
            raise damaged(f"its temperature is {self.temperature_}")
        predictor.temperature = self.temperature_
        return predictor

    def _tokenizer(self) -> Tokenizer:
        is_by_character = self._fitted_runtime().encoder.is_by_character
        return as_tokenizer(self.tokenizer, "characters" if is_by_character else "words")

    def _encoded(self, X: Any) -> EncodedTokens:
        encoder, sentences = self._fitted_runtime().encoder, check_sentences(X)
        encoder.refuse_lacking(sentences)
        return encoder.encode(Tokens(sentences, encoder.word_column))
