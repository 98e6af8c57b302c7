"""What the two neural language models have in common: reading text, fitting, and their engines."""

import copy
import tempfile
import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from .._base import NeuralEstimator, new_rng
from .._encoding.sentences import check_weights
from .._encoding.spool import Spool
from .._encoding.text import END, UNKNOWN, Lexicon, Part, check_rereadable
from .._encoding.vocabulary import pack_strings
from .._params import SOLVER, STRING, Rule, check_params, one_of, whole
from .._runtime.engine import uses_keras
from .._runtime.language import SCORERS
from .._split import held_out, neighbouring_runs, numbered_groups
from ..vectors import WordVectors
from ._base import TextEstimator

# These may change between a run and its resumption.
_NOT_OF_THE_RUN = {"checkpoint_path", "checkpoint_interval", "verbose", "engine", "random_state"}


class Plan(NamedTuple):
    """How one model is trained on one text."""

    network: dict[str, Any]
    automatic: dict[str, Any]  # what "auto" means for each setting of the training
    steps: np.ndarray  # from the predicted word to each word of its window, itself last
    keep_rates: np.ndarray  # how often each word is predicted where it occurs
    fitted: dict[str, Any]  # attributes that do not depend on the weights


@dataclass
class Network:
    lexicon: Lexicon
    network: Mapping[str, Any]
    weights: Mapping[str, np.ndarray]

    def to_keras(self) -> Any:
        from .._training.language import build_language_model
        from .._training.weights import set_weights

        model = build_language_model(self.network)
        set_weights(model, self.weights)
        return model

    @cached_property
    def _keras_scorer(self) -> Callable[[Mapping[str, np.ndarray]], np.ndarray]:
        from .._training.inference import traced

        return traced(self.to_keras())

    def scorer(self, engine: str, n_scores: int) -> Callable[..., np.ndarray]:
        if uses_keras(engine, lambda: n_scores):
            return self._keras_scorer
        return lambda inputs: SCORERS[self.network["kind"]](self.network, self.weights, inputs)


class NeuralLanguageModel(NeuralEstimator, TextEstimator):
    _rules: ClassVar[dict[str, Rule]] = {
        **NeuralEstimator._rules,
        "embedding_size": whole(1),
        "activation": one_of("relu", "hardtanh", "tanh"),
        "solver": SOLVER,
        "word_column": STRING,
    }

    def _learn_lexicon(self, X: Any) -> tuple[Lexicon, int]:
        raise NotImplementedError

    def _plan(self, counts: np.ndarray) -> Plan:
        raise NotImplementedError

    def _prepare(self, model: Any, lexicon: Lexicon, counts: np.ndarray) -> tuple[Any, Any]:
        """Give the loss and what finishes its batches, and set any special starting weights."""
        raise NotImplementedError

    def fit(
        self,
        X: Any,
        y: Any = None,
        sample_weight: Any = None,
        *,
        groups: Any = None,
        X_val: Any = None,
        y_val: Any = None,
        keras_callbacks: Sequence[Any] | None = None,
    ) -> Self:
        """Train a new network.

        ``X`` is read twice, into a temporary file of four bytes a word. Ctrl-C ends training with
        a warning and keeps the best epoch's weights, or without early stopping the latest.

        Parameters
        ----------
        X : re-iterable of sentences
            Such as a list or an :class:`~sklearn_senna.io.TextCorpus`; not a generator.
        y : ignored
            Present for the sake of pipelines.
        sample_weight : array-like of shape (n_sentences,), optional
            Each sentence's weight in the loss.
        groups : array-like of shape (n_sentences,), optional
            Sentences of one group stay on one side of the early-stopping split.
        X_val : re-iterable of sentences, optional
            Text to score after each epoch.
        y_val : ignored
            Present for the sake of pipelines.
        keras_callbacks : list of keras.callbacks.Callback, optional
            Their logs hold ``"loss"`` and, with validation text, ``"val_score"``.

        Returns
        -------
        self
        """
        check_params(self, self._rules)
        check_rereadable(X_val, "X_val")
        lexicon, n_sentences = self._learn_lexicon(X)
        weights = None if sample_weight is None else check_weights(sample_weight, n_sentences)
        groups = None if groups is None else numbered_groups(groups, n_sentences)
        stops_early = X_val is not None if self.early_stopping == "auto" else self.early_stopping
        if X_val is not None and not sum(
            (ids != END).sum() for ids in lexicon.blocks(X_val, "X_val")
        ):
            raise ValueError("X_val has no tokens; give at least one sentence that has some.")
        if stops_early and X_val is None:
            groups = neighbouring_runs(n_sentences) if groups is None else groups
            # Not seeded by random_state, which a resumed run need not share.
            held = held_out(groups, self.validation_fraction, np.random.default_rng(0))
            X, X_val, n_sentences = Part(X, ~held), Part(X, held), int((~held).sum())
            weights = None if weights is None else weights[~held]
        if weights is not None and not weights.any():
            raise ValueError("sample_weight is zero for every training sentence.")
        with tempfile.TemporaryFile() as file:
            spool = Spool(file, lexicon.blocks(X, "X", n_sentences), len(lexicon))
            fitted = self._train(lexicon, spool, weights, X_val, stops_early, keras_callbacks or ())
        self._adopt(fitted)
        return self

    def to_keras(self) -> Any:
        """Build a Keras model with a copy of the fitted weights.

        Returns
        -------
        keras.Model
            It maps ``encode``'s arrays to scores.
        """
        return self._fitted_runtime().to_keras()

    @property
    def word_vectors_(self) -> WordVectors:
        """The word table, without the two marks, for a tagger's ``word_vectors``."""
        runtime = self._fitted_runtime()
        table = runtime.weights["word_table/embeddings"]
        return WordVectors(runtime.lexicon.words[END + 1 :], table[END + 1 :])

    def _build_runtime(self) -> Network:
        return Network(self._lexicon(), self.network_, self.weights_)

    def _train(
        self,
        lexicon: Lexicon,
        spool: Spool,
        weights: np.ndarray | None,
        X_val: Any,
        stops_early: bool,
        keras_callbacks: Sequence[Any],
    ) -> dict[str, Any]:
        if not spool.counts[END + 1 :].any():
            raise ValueError("no word of the training text is in the vocabulary.")
        plan, params = self._plan(spool.counts), self.get_params(deep=False)
        settings = params | {n: v for n, v in plan.automatic.items() if params[n] == "auto"}
        fitted = plan.fitted | {
            "packed_vocabulary_": pack_strings(lexicon.words.tolist()),
            "network_": plan.network,
        }

        def validate(weights: Mapping[str, np.ndarray]) -> float:
            so_far = copy.copy(self)
            so_far._adopt({**fitted, "weights_": weights})
            return so_far.score(X_val)

        # Bad input has been refused by now, without the wait for TensorFlow.
        from .._training.checkpoint import Checkpoint
        from .._training.language import build_language_model
        from .._training.loop import train
        from .._training.stepper import Schedule
        from .._training.text_batches import WindowBatches
        from .._training.weights import initialise

        seed, checkpoint = int(new_rng(self.random_state).integers(2**31)), None
        if params.get("checkpoint_path") is not None:
            run = _describe_run(params, spool, weights, X_val is not None)
            checkpoint = Checkpoint(self.checkpoint_path, self.checkpoint_interval, run, seed)
            seed = checkpoint.seed
        model = build_language_model(plan.network, settings["dropout"], seed)
        initialise(model, np.random.default_rng(seed), as_paper=self.solver == "fan_in_sgd")
        loss, finish = self._prepare(model, lexicon, spool.counts)
        # Words seen once train the unknown word, where the text has none of its own.
        hide_rates = (spool.counts == 1) * (0.0 if spool.counts[UNKNOWN] else 0.5)
        hide_rates[END] = 0
        batches = WindowBatches(
            spool,
            plan.steps,
            plan.keep_rates,
            hide_rates,
            None if weights is None else weights / weights.mean(),
            int(min(settings["batch_size"], spool.counts.sum())),
            finish,
            seed,
        )
        return fitted | train(
            model,
            [loss],
            batches,
            Schedule.from_settings(settings, stops_early),
            None if X_val is None else validate,
            keras_callbacks,
            checkpoint,
        )


def _describe_run(
    params: Mapping[str, Any], spool: Spool, weights: np.ndarray | None, validates: bool
) -> dict[str, str]:
    run = {name: str(value) for name, value in params.items() if name not in _NOT_OF_THE_RUN}
    if isinstance(params["random_state"], int | np.integer):
        run["random_state"] = str(params["random_state"])
    return run | {
        "text": f"{spool.counts.sum():,} tokens with checksum {spool.checksum:08x}",
        "sample_weight": "None"
        if weights is None
        else f"checksum {zlib.crc32(weights.tobytes()):08x}",
        "use of validation text": str(validates),
    }
