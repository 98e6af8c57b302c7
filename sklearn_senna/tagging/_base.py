"""What taggers have in common."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import ClassVar, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import Tags as EstimatorTags

from .._encoding.sentences import Tokens, check_sentences, is_sequence
from .._encoding.tagset import TagSet
from .._encoding.tokens import EncodedTokens, TokenEncoder, with_normal_encoder
from .._estimators.base import PlainStateEstimator, Runtime, new_rng
from .._estimators.training import continued
from .._finding.spans import object_array
from .._finding.unwrapping import PLAIN_TAGS
from .._networks.backbones import BACKBONES
from .._networks.network import TokenNetwork
from .._saving.formats import Migration, damaged
from .._training.fit import Callbacks
from .._utils.messages import warn
from .._utils.parameters import check_params
from .._utils.streams import answer_stream
from .._utils.types import Groups, Labels, Sentence, Sentences, Tag
from ..exceptions import InputWarning
from ..tags import Span
from ..text._tokenizer import Tokenizer, as_tokenizer
from ._decoding.decoder import Answer, Decoder, Request
from ._decoding.finder import DecoderFinder
from ._decoding.predictor import CHUNK_TOKENS, Predictor
from ._fitting.corpus import Corpus, corpus_type
from ._fitting.run import Run, fit_tagger
from ._fitting.settings import Settings
from ._fitting.stored import TrainingCorpus, training_corpus
from ._parameters import TaggerParameters

SomeDecoder = TypeVar("SomeDecoder", bound=Decoder)
SomePredictor = TypeVar("SomePredictor", bound=Predictor)


def tag_stream(
    X: Sentences, answer: Callable[[list[Sentence], int], Iterable[Answer]]
) -> Iterator[Answer]:
    """Answer a stream of sentences a batch at a time; ``answer`` is told the first's number."""
    return answer_stream(X if is_sequence(X) else check_sentences(X), 4 * CHUNK_TOKENS, answer)


class SequenceEstimator(PlainStateEstimator[Runtime]):
    """An estimator of tagged sentences. It is no classifier, whose folds fail on ragged ``y``."""

    def __sklearn_tags__(self) -> EstimatorTags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        tags.input_tags.string = tags.input_tags.dict = tags.target_tags.required = True
        return tags


class Tagger(SequenceEstimator[SomeDecoder]):
    """A tagger of one task, which answers through a decoder."""

    engine = "auto"

    def _request(self, X: Sentences) -> Request:
        return Request(X, self.engine)

    def _tokenizer(self) -> Tokenizer:
        """Give what splits raw text for this tagger."""
        raise NotImplementedError

    def _finder(self) -> DecoderFinder:
        n_jobs = self._request([]).n_jobs
        return DecoderFinder(self._fitted_runtime(), self._tokenizer(), self.engine, n_jobs)

    def predict(self, X: Sentences) -> np.ndarray:
        """Give each sentence its best legal path of tags.

        Parameters
        ----------
        X : sequence of sentences
            As for :meth:`fit`.

        Returns
        -------
        ndarray of object, shape (n_sentences,)
            A list of tags for each sentence, in the scheme of the training tags; from a
            :class:`SpanTagger`, a list of :class:`Span`.
        """
        decoder = self._fitted_runtime()
        return object_array(decoder.answers(self._request(X), decoder.tags))

    def predict_iter(self, X: Sentences) -> Iterator[list[Tag]]:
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

        def answer(batch: list[Sentence], first: int) -> list[list[Tag]]:
            return decoder.answers(replace(self._request(batch), first=first), decoder.tags)

        return tag_stream(X, answer)

    def predict_spans(self, X: Sentences) -> list[list[tuple[Span, float]]]:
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
        decoder = self._fitted_runtime()
        if decoder.tagset.scheme is None:
            raise ValueError(PLAIN_TAGS)
        return decoder.answers(self._request(X), decoder.spans)

    def predict_proba(self, X: Sentences) -> list[np.ndarray]:
        """Give each tag's probability at each token, summed over all legal paths.

        Parameters
        ----------
        X : sequence of sentences
            As for :meth:`fit`.

        Returns
        -------
        list of ndarray of shape (n_tokens, n_classes)
            Columns follow ``classes_``. An IOB1 tag depends on its neighbour, so in that scheme
            these are the probabilities of the IOB2 tags. A :class:`SpanTagger` gives a token's
            probability of lying in a span of each label, so a row need not sum to one.
        """
        decoder = self._fitted_runtime()
        return decoder.answers(self._request(X), decoder.probabilities)

    def score(self, X: Sentences, y: Labels, sample_weight: ArrayLike | None = None) -> float:
        """Give span F1 for a span scheme, and token accuracy for plain tags.

        Where tokens have a ``"predicate"`` column, its own ``V`` and ``C-V`` spans are left out.

        Parameters
        ----------
        X : sequence of sentences
            As for :meth:`fit`.
        y : sequence of sequences of tags
            The true tags. With partial labels, only the tokens and spans that they bear on count.
            Lists of spans are taken too.
        sample_weight : array-like of shape (n_sentences,), optional
            Each sentence's weight.

        Returns
        -------
        float
            From 0 to 1.
        """
        predictor, n_jobs = self._fitted_runtime(), self._request(X).n_jobs
        corpus = corpus_type(y, predictor.tagset.scheme).checked(X, y, sample_weight, None, "")
        corpus.warn_of_unknown_labels(predictor.tagset)
        return corpus.score(predictor, self.engine, n_jobs)


class NetworkTagger(TaggerParameters, Tagger[SomePredictor]):
    """A tagger that is one Keras network."""

    # What a subclass that does not take these as parameters does.
    n_jobs: int | None = None
    warm_start: bool = False

    _migrations: ClassVar[tuple[Migration, ...]] = (dict, with_normal_encoder)
    tokenizer_: Tokenizer | None = None  # what split the training text, if its file reader knew
    sentence_hashes_ = np.empty(0, np.uint32)  # of the training sentences
    _corpus_type: ClassVar[type[Corpus]] = Corpus
    _predictor_type: type[SomePredictor]  # which names the network's head too

    def fit(
        self,
        X: Sentences,
        y: Labels,
        sample_weight: ArrayLike | None = None,
        *,
        groups: Groups | None = None,
        X_val: Sentences | None = None,
        y_val: Labels | None = None,
        keras_callbacks: Callbacks = None,
    ) -> Self:
        """Train the network.

        Ctrl-C ends training with a warning and keeps the best epoch's weights, or without early
        stopping the latest; inside a search it stops the search. If the call fails, the tagger
        stays as it was.

        Parameters
        ----------
        X : sequence of sentences
            Each a sequence of tokens. A token is a str, or a dict of columns. Of a stream with no
            length, such as a generator or an :class:`~sklearn_senna.io.TextCorpus`, only about a
            million tokens are in memory at a time, unless early stopping must hold some out.
        y : sequence of sequences of str or int
            One tag for each token. Except for :class:`GreedyTagger`, None leaves a token
            unlabelled, and a set means one of its tags. For :class:`SpanTagger`, each sentence's
            list of ``(start, end, label)``, counted in tokens.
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
        stopping = self._stopping(has_validation=X_val is not None)
        will_be_split = stopping is not None and X_val is None
        with training_corpus(
            self._corpus_type, X, y, sample_weight, groups, self.word_column, will_be_split
        ) as corpus:
            validation = self._corpus_type.checked_for_validation(X_val, y_val, self.word_column)
            run = Run(new_rng(self.random_state), stopping, keras_callbacks)
            return self._train(self._settings(), corpus, validation, run, self.warm_start)

    def _train(
        self,
        settings: Settings,
        corpus: TrainingCorpus,
        validation: Corpus | None,
        run: Run,
        warm_start: bool,
    ) -> Self:
        """Fit a new network, or with ``warm_start`` go on from the fitted one, and adopt it."""
        if not (warm_start and hasattr(self, "_runtime")):
            self._adopt(fit_tagger(settings, corpus, validation, run))
            self.__dict__.pop("agreement_", None)  # which distill measured of the earlier fit
            return self
        # Reseed by the epochs so far, or every warm start would draw the same order and dropout.
        run = replace(run, rng=np.random.default_rng([run.rng.integers(2**31), self.n_iter_]))
        fitted = continued(vars(self), fit_tagger(settings, corpus, validation, run, self._runtime))
        hashes = np.union1d(self.sentence_hashes_, fitted["sentence_hashes_"])
        tokenizer = fitted["tokenizer_"] or self.tokenizer_
        self._adopt(fitted | {"sentence_hashes_": hashes, "tokenizer_": tokenizer})
        return self

    def count_seen(self, X: Sentences) -> int:
        """Count the sentences that the tagger was trained on, which would flatter its score.

        Parameters
        ----------
        X : sequence of sentences
            As for :meth:`fit`. Only their words count.

        Returns
        -------
        int
            Always 0 for a model of release 0.1.
        """
        finder = self._finder()
        return finder.count_seen(finder.batch_of_sentences(X))

    def _request(self, X: Sentences) -> Request:
        return Request(X, self.engine, self.n_jobs)

    def _finder(self) -> DecoderFinder:
        finder = super()._finder()
        finder.sentence_hashes = self.sentence_hashes_
        return finder

    def _calibrated(self, temperature: float | None) -> Self:
        """Adopt a temperature, or say that none could be found."""
        if temperature is None:
            problem = (
                "The tagger makes next to no error on these sentences, so they cannot show how far "
                "to doubt it; the temperature stays."
            )
            warn(InputWarning(problem, "Calibrate on more, which it was not trained on."))
        else:
            self._adopt({"temperature_": temperature})
        return self

    def _settings(self, **overrides: int | str) -> Settings:
        return Settings.of(self.get_params(deep=False) | overrides, self._predictor_type)

    def _fitted_tagset(self) -> TagSet:
        return TagSet.restore(self.tag_scheme_, self.transition_tags_, self.classes_)

    def _build_runtime(self) -> SomePredictor:
        network = TokenNetwork(
            TokenEncoder.restore(self.encoder_),
            BACKBONES[self.network_["architecture"]].restore(self.network_),
            self._predictor_type.head_type.restore(self.network_, self._fitted_tagset()),
        )
        predictor = self._predictor_type(network, self.weights_)
        if not 1e-6 < self.temperature_ < 1e6:
            raise damaged(f"its temperature is {self.temperature_}")
        predictor.temperature = self.temperature_
        return predictor

    def _tokenizer(self) -> Tokenizer:
        encoder = self._fitted_runtime().encoder
        method = "characters" if encoder.is_by_character else "words"
        return as_tokenizer(self.tokenizer or self.tokenizer_, method)

    def _encoded(self, X: Sentences) -> EncodedTokens:
        """Give the network's inputs for some sentences."""
        encoder, sentences = self._fitted_runtime().encoder, check_sentences(X)
        encoder.refuse_lacking(sentences)
        return encoder.encode(Tokens(sentences, encoder.word_column))
