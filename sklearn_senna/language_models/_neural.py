"""What the two neural language models have in common: reading text, fitting, and their engines."""

import copy
import tempfile
import zlib
from collections.abc import Callable
from dataclasses import replace
from typing import ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from .._encoding.groups import held_out, neighbouring_runs, numbered_groups
from .._encoding.sentences import check_weights
from .._encoding.spool import Spool
from .._encoding.text import END, UNKNOWN, Lexicon, Part, check_rereadable
from .._estimators.base import new_rng
from .._estimators.training import Defaults, KerasModelMixin, TrainingParameters
from .._networks.language import LanguageNetwork
from .._runtime.networks import NumpyNetwork
from .._runtime.operations import Inputs
from .._training.batches.text import Finish, WindowBatches
from .._training.checkpoint import Checkpoint
from .._training.engine import KerasEngine, uses_keras
from .._training.fit import Callbacks, fit
from .._training.objective import Objective
from .._training.schedule import EarlyStopping
from .._utils.packed_strings import pack_strings
from .._utils.parameters import STRING, Rule, check_params, from_fields, one_of, or_automatic, whole
from .._utils.types import Arrays, Groups, Labels, Sentences, State, Weights
from ..vectors import WordVectors
from ._base import TextEstimator, TextRuntime

# These may change between a run and its resumption.
_NOT_OF_THE_RUN = {"checkpoint_path", "checkpoint_interval", "verbose", "engine", "random_state"}


class Plan(NamedTuple):
    """How one model is trained on one text."""

    network: LanguageNetwork
    defaults: Defaults
    steps: np.ndarray  # offsets from the predicted word to each word of its window, with 0 last
    keep_rates: np.ndarray  # (n_words,): the share of each word's occurrences that are predicted
    finish: Finish  # turns windows into a batch's arrays, adding the loss's sampled words
    fitted: State  # attributes that do not depend on the weights
    adjust: Callable[[Arrays], None] | None = None  # changes the initial weights in place
    weight_decay: float = 0.0


class NeuralRuntime(TextRuntime):
    """A fitted language network, in NumPy and in Keras, with its lexicon."""

    def __init__(self, lexicon: Lexicon, network: LanguageNetwork, weights: Weights) -> None:
        super().__init__(lexicon)
        self.numpy_network = NumpyNetwork(network, weights)
        self.keras_engine = KerasEngine(network, weights)

    def scorer(self, engine: str, n_scores: int) -> Callable[[Arrays], np.ndarray]:
        """Give the function from inputs to scores that ``engine`` picks for a job of this size."""
        if uses_keras(engine, lambda: n_scores):
            return self.keras_engine.outputs
        return lambda ids: self.numpy_network.outputs(Inputs(dict(ids)))


class NeuralLanguageModel(KerasModelMixin, TrainingParameters, TextEstimator[NeuralRuntime]):
    """Fits a network on streamed text. A subclass chooses the words, and plans the training."""

    _rules: ClassVar[dict[str, Rule]] = {
        **TrainingParameters._rules,
        "embedding_size": whole(1),
        "activation": one_of("relu", "hardtanh", "tanh"),
        "word_column": STRING,
    }

    _network_type: ClassVar[type[LanguageNetwork]]

    def _learn_lexicon(self, X: Sentences) -> tuple[Lexicon, int]:
        raise NotImplementedError

    def _plan(self, lexicon: Lexicon, counts: np.ndarray) -> Plan:
        """Choose the network, the defaults and the windows, given each word's count in the text."""
        raise NotImplementedError

    def fit(
        self,
        X: Sentences,
        y: Labels | None = None,
        sample_weight: ArrayLike | None = None,
        *,
        groups: Groups | None = None,
        X_val: Sentences | None = None,
        y_val: Labels | None = None,
        keras_callbacks: Callbacks = None,
    ) -> Self:
        """Train a new network.

        ``X`` is read twice, into a temporary file of four bytes a word. Ctrl-C ends training with
        a warning and keeps the best epoch's weights, or without early stopping the latest.

        Parameters
        ----------
        X : re-iterable of sentences
            Such as a list or an :class:`~sklearn_senna.io.TextCorpus`; not a generator.
        y, y_val : ignored
            Present for the sake of pipelines.
        sample_weight, groups, keras_callbacks : optional
            As for :meth:`SennaTagger.fit`.
        X_val : re-iterable of sentences, optional
            Text to score after each epoch.

        Returns
        -------
        self
        """
        check_params(self, self._rules)
        check_rereadable(X_val, "X_val")
        lexicon, n_sentences = self._learn_lexicon(X)
        weights = None if sample_weight is None else check_weights(sample_weight, n_sentences)
        group_ids = None if groups is None else numbered_groups(groups, n_sentences)
        stopping = self._stopping(has_validation=X_val is not None)
        if X_val is not None:
            n_tokens = sum((ids != END).sum() for ids in lexicon.blocks(X_val, "X_val"))
            if not n_tokens:
                raise ValueError("X_val has no tokens; give at least one sentence that has some.")
        elif stopping:
            group_ids = neighbouring_runs(n_sentences) if group_ids is None else group_ids
            # Not seeded by random_state, which a resumed run need not share.
            held = held_out(group_ids, stopping.fraction, np.random.default_rng(0))
            X, X_val, n_sentences = Part(X, ~held), Part(X, held), int((~held).sum())
            weights = None if weights is None else weights[~held]
        if weights is not None and not weights.any():
            raise ValueError("sample_weight is zero for every training sentence.")
        with tempfile.TemporaryFile() as file:
            spool = Spool(file, lexicon.blocks(X, "X", n_sentences), len(lexicon))
            fitted = self._train(lexicon, spool, weights, X_val, stopping, keras_callbacks)
        self._adopt(fitted)
        return self

    @property
    def word_vectors_(self) -> WordVectors:
        """The word table, without the two marks, for a tagger's ``word_vectors``."""
        words = self._fitted_runtime().lexicon.words
        return WordVectors(words[END + 1 :], self.weights_["word_table/embeddings"][END + 1 :])

    def _build_runtime(self) -> NeuralRuntime:
        network = from_fields(self._network_type, self.network_)
        return NeuralRuntime(self._lexicon(), network, self.weights_)

    def _train(
        self,
        lexicon: Lexicon,
        spool: Spool,
        weights: np.ndarray | None,
        X_val: Sentences | None,
        stopping: EarlyStopping | None,
        callbacks: Callbacks,
    ) -> State:
        """Train on ``spool``, the text's word ids on disk, and give the fitted attributes."""
        counts = spool.counts
        if not counts[END + 1 :].any():
            raise ValueError("no word of the training text is in the vocabulary.")
        plan = self._plan(lexicon, counts)
        fitted = plan.fitted | {
            "packed_vocabulary_": pack_strings(lexicon.words.tolist()),
            "network_": plan.network.description(),
        }

        def validate(weights: Weights) -> float:
            so_far = copy.copy(self)
            so_far._adopt({**fitted, "weights_": weights})
            return so_far.score(X_val)

        seed, checkpoint = int(new_rng(self.random_state).integers(2**31)), None
        if getattr(self, "checkpoint_path", None) is not None:
            run = _describe_run(self.get_params(deep=False), spool, weights, X_val is not None)
            checkpoint = Checkpoint(self.checkpoint_path, self.checkpoint_interval, run, seed)
            seed = checkpoint.seed
        objective = Objective(
            plan.network,
            or_automatic(self.dropout, plan.defaults.dropout),
            seed,
            validate=None if X_val is None else validate,
            adjust=plan.adjust,
        )
        batches = WindowBatches(
            spool,
            plan.steps,
            plan.keep_rates,
            _unknown_rates(counts),
            None if weights is None else weights / weights.mean(),
            int(min(or_automatic(self.batch_size, plan.defaults.batch_size), counts.sum())),
            plan.finish,
            seed,
        )
        schedule = self._schedule(plan.defaults)
        schedule = replace(schedule, stopping=stopping, weight_decay=plan.weight_decay)
        rng = np.random.default_rng(seed)
        trained = fit([objective], [batches], schedule, rng, callbacks, checkpoint)
        return fitted | trained.attributes()


def _unknown_rates(counts: np.ndarray) -> np.ndarray:
    """Give how often each word is shown as unknown: half the time for one that is seen once."""
    rates = np.zeros(len(counts))
    # A text with many words outside the vocabulary trains the unknown word by itself.
    if counts[UNKNOWN] < np.count_nonzero(counts == 1) / 2:
        rates[counts == 1] = 0.5
    rates[END] = 0
    return rates


def _describe_run(
    params: State, spool: Spool, weights: np.ndarray | None, validates: bool
) -> dict[str, str]:
    """Give the settings and checksums that a checkpoint must match for a run to resume from it."""
    run = {name: str(value) for name, value in params.items() if name not in _NOT_OF_THE_RUN}
    if isinstance(params["random_state"], int | np.integer):
        run["random_state"] = str(params["random_state"])
    run["text"] = f"{spool.counts.sum():,} tokens with checksum {spool.checksum:08x}"
    run["sample_weight"] = "None"
    if weights is not None:
        run["sample_weight"] = f"checksum {zlib.crc32(weights.tobytes()):08x}"
    run["use of validation text"] = str(validates)
    return run
