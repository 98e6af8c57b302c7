"""The MultiTaskTagger estimator."""

import copy
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from statistics import mean
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from .._encoding.predicates import PREDICATE_COLUMN
from .._encoding.sentences import Tokens, check_sentences, check_weights, is_sequence
from .._estimators.base import new_rng
from .._training.fit import Callbacks
from .._utils.messages import brief
from .._utils.parameters import (
    Rule,
    check_argument,
    check_params,
    from_fields,
    instance_of,
    number,
    one_of,
)
from .._utils.types import Groups, Sentence, Sentences, Tag, Tags
from ..text._tokenizer import Tokenizer
from ._base import SequenceEstimator, tag_stream
from ._decoding.decoder import Answer, Request, Scored
from ._decoding.predictor import Predictor
from ._fitting.corpus import Corpus
from ._fitting.run import Run, about_task, fit_tasks
from ._parameters import ChainParameters
from ._tagger import SennaTagger

# Each sentence's tags by task.
TaskLabels = Iterable[Mapping[Any, Tags | None]]

_BY_TASK = one_of(None) | instance_of(Mapping, description="a dict by task")
_OWN_TO_A_TASK = (
    "architecture",
    "likelihood",
    "window_size",
    "hidden_layer_sizes",
    "activation",
    "pooling",
    "max_distance",
    "dilations",
    "tag_scheme",
    "dropout",
    "learning_rate_init",
    "batch_size",
    "max_iter",
    "sentence_mean",
    "word_dropout",
    "n_layers",
)


def _by_task(
    X: Sentences, y: TaskLabels, suffix: str = ""
) -> dict[Hashable, tuple[list[Sentence], list[Tags]]]:
    """Split the data into an X and a y for each task.

    A sentence that lacks the task is left empty there, so that all sentences keep their indices.
    ``suffix``, such as "_val", follows the names X and y in error messages.
    """
    sentences = check_sentences(X, f"X{suffix}")
    rule = f"y{suffix} must hold one dict a sentence, such as {{'pos': ['DET', 'NOUN']}}"
    if not is_sequence(y) or len(labels := list(y)) != len(sentences):
        raise ValueError(f"{rule}, for each of the {len(sentences)} sentences.")
    for index, tags in enumerate(labels):
        if not isinstance(tags, Mapping):
            raise ValueError(f"{rule}; sentence {index} has {brief(tags)}.")
    tasks = dict.fromkeys(task for row in labels for task, tags in row.items() if tags is not None)
    if not tasks:
        raise ValueError(f"{rule}; no sentence has a task.")
    corpora: dict[Hashable, tuple[list[Sentence], list[Tags]]] = {task: ([], []) for task in tasks}
    for task, (task_X, task_y) in corpora.items():
        for sentence, row in zip(sentences, labels, strict=True):
            task_tags = row.get(task)
            task_X.append([] if task_tags is None else sentence)
            task_y.append([] if task_tags is None else task_tags)
    return corpora


def _refuse_unknown(where: str, names: Iterable[Hashable], tasks: Collection[Hashable]) -> None:
    for name in names:
        if name not in tasks:
            raise ValueError(f"{where} names the task {name!r}, but the tasks are {list(tasks)}.")


@dataclass(eq=False, repr=False, kw_only=True)
class MultiTaskTagger(ChainParameters, SequenceEstimator[dict[Hashable, Predictor]]):
    """Several taggers, trained in turns over shared lookup tables.

    ``y`` has one dict for each sentence, ``{task: tags}``. A sentence may lack any task, so tasks
    may come from different corpora. Each task has its own upper layers and transitions, and reads
    the columns that its own sentences have. A task whose tags are relative to the ``"predicate"``
    column is treated as semantic roles; other tasks ignore that column.

    All parameters of :class:`SennaTagger` but ``warm_start`` and ``context`` are taken too, and
    apply to every task. Each ``"auto"`` is settled by each task's own corpus, but for the shared
    ``embedding_size``, which follows ``architecture`` and whether any task has a predicate.

    Parameters
    ----------
    shared : {"embeddings", "first_layer"}, default="embeddings"
        Whether tasks share only the tables, or also the first convolution. Tasks with a predicate
        share only the tables.
    task_params : dict, optional
        A task's own values for ``architecture``, ``likelihood``, ``window_size``,
        ``hidden_layer_sizes``, ``activation``, ``pooling``, ``max_distance``, ``dilations``,
        ``n_layers``, ``sentence_mean``, ``tag_scheme``, ``dropout``, ``word_dropout``,
        ``learning_rate_init``, ``batch_size`` and ``max_iter``. A search reaches one as
        ``task_params__<task>__<parameter>``.
    task_weights : dict, optional
        Each task's weight in the loss, by default 1, which sets its say in the shared layers. A
        search reaches one as ``task_weights__<task>``.

    Attributes
    ----------
    taggers_ : dict of SennaTagger
        Each task's tagger.
    classes_ : dict of ndarray
        Each task's tags.
    loss_curve_, n_iter_, validation_scores_, best_validation_score_
        As for :class:`SennaTagger`, over all tasks.

    Examples
    --------
    >>> X = [["Orla", "sings"], ["the", "boat"]] * 20
    >>> y = [{"entities": ["B-PER", "O"], "pos": ["PROPN", "VERB"]}, {"pos": ["DET", "NOUN"]}] * 20
    >>> tagger = MultiTaskTagger(max_iter=10, random_state=0).fit(X, y)
    >>> tagger.predict([["Orla", "sings"]])[0]
    {'entities': ['B-PER', 'O'], 'pos': ['PROPN', 'VERB']}
    >>> tagger.tagger_for("pos").predict([["the", "boat"]])[0]
    ['DET', 'NOUN']
    """

    shared: str = "embeddings"
    task_params: Mapping[Any, Mapping[str, Any]] | None = None
    task_weights: Mapping[Any, float] | None = None

    _rules: ClassVar[dict[str, Rule]] = {
        **ChainParameters._rules,
        "shared": one_of("embeddings", "first_layer"),
        "task_params": _BY_TASK,
        "task_weights": _BY_TASK,
    }

    def set_params(self, **params: Any) -> Self:
        """Set parameters, or one entry of ``task_params`` or ``task_weights``."""
        entries = [key for key in params if key.startswith(("task_params__", "task_weights__"))]
        super().set_params(**{key: value for key, value in params.items() if key not in entries})
        for key in entries:
            name, task = key.split("__", 1)
            by_task, value = dict(getattr(self, name) or {}), params[key]
            if name == "task_params" and "__" in task:
                task, setting = task.rsplit("__", 1)
                value = {**by_task.get(task, {}), setting: value}
            setattr(self, name, by_task | {task: value})
        return self

    def fit(
        self,
        X: Sentences,
        y: TaskLabels,
        sample_weight: ArrayLike | None = None,
        *,
        groups: Groups | None = None,
        X_val: Sentences | None = None,
        y_val: TaskLabels | None = None,
        keras_callbacks: Callbacks = None,
    ) -> Self:
        """Train all tasks together.

        Parameters
        ----------
        X : sequence of sentences
            As for :meth:`SennaTagger.fit`.
        y : sequence of dict
            Each sentence's tags, by task.
        sample_weight, groups, X_val, y_val, keras_callbacks
            As for :meth:`SennaTagger.fit`. The validation score is the mean over tasks.

        Returns
        -------
        self
        """
        check_params(self, self._rules)
        if (X_val is None) != (y_val is None):
            raise ValueError("X_val and y_val go together; pass both or neither.")
        corpora = self._corpora(X, y, sample_weight, groups)
        validations = {}
        if X_val is not None and y_val is not None:
            validations = self._corpora(X_val, y_val, None, None, "_val")
        _refuse_unknown("y_val", validations, corpora)
        _refuse_unknown("task_params", self.task_params or (), corpora)
        _refuse_unknown("task_weights", weights := self.task_weights or {}, corpora)
        for task, weight in weights.items():
            check_argument(f"task_weights[{task!r}]", weight, number(lambda w: w > 0, "above 0"))
        taggers = {task: self._tagger_of_task(task) for task in corpora}
        run = Run(
            new_rng(self.random_state),
            self._stopping(has_validation=bool(validations)),
            keras_callbacks,
            shares_first_layer=self.shared == "first_layer",
        )
        settings = {task: tagger._settings() for task, tagger in taggers.items()}
        common = self._unfitted_tagger()._settings()
        attributes, trained = fit_tasks(common, settings, weights, corpora, validations, run)
        for task, tagger in taggers.items():
            tagger._adopt(attributes[task])
        classes = {task: tagger.classes_ for task, tagger in taggers.items()}
        self._adopt({**trained, "taggers_": taggers, "classes_": classes})
        return self

    def tagger_for(self, task: Hashable) -> SennaTagger:
        """Give one task's fitted tagger, which can be used and saved alone.

        Parameters
        ----------
        task : str
            A key of ``y``'s dicts.

        Returns
        -------
        SennaTagger
            A copy: refitting it leaves this estimator as it is.
        """
        _refuse_unknown("tagger_for", [task], self._fitted_runtime())
        return copy.copy(self.taggers_[task]).set_params(
            engine=self.engine, n_jobs=self.n_jobs, tokenizer=self.tokenizer
        )

    def predict(self, X: Sentences) -> np.ndarray:
        """Tag each sentence for every task.

        Parameters
        ----------
        X : sequence of sentences
            As for :meth:`fit`.

        Returns
        -------
        ndarray of object, shape (n_sentences,)
            A dict ``{task: tags}`` for each sentence. One with no ``"predicate"`` column lacks
            the tasks that need it.
        """
        return self._for_every_task(Predictor.tags, X)

    def predict_iter(self, X: Sentences) -> Iterator[dict[Hashable, list[Tag]]]:
        """Tag a stream of sentences, as :meth:`SennaTagger.predict_iter` does.

        Parameters
        ----------
        X : iterable of sentences
            It is read once.

        Returns
        -------
        iterator of dict
            ``{task: tags}`` for each sentence, in order.
        """
        self._fitted_runtime()
        return tag_stream(X, partial(self._for_every_task, Predictor.tags))

    def predict_proba(self, X: Sentences) -> np.ndarray:
        """Give each tag's probability at each token, for every task.

        Parameters
        ----------
        X : sequence of sentences
            As for :meth:`fit`.

        Returns
        -------
        ndarray of object, shape (n_sentences,)
            As for :meth:`predict`, with an (n_tokens, n_classes) array for each task.
        """
        return self._for_every_task(Predictor.probabilities, X)

    def score(self, X: Sentences, y: TaskLabels, sample_weight: ArrayLike | None = None) -> float:
        """Give the mean of :meth:`SennaTagger.score` over the tasks of ``y``.

        Parameters
        ----------
        X, y, sample_weight
            As for :meth:`fit`.

        Returns
        -------
        float
            From 0 to 1.
        """
        predictors, corpora = self._fitted_runtime(), self._corpora(X, y, sample_weight, None)
        _refuse_unknown("y", corpora, predictors)
        for task, corpus in corpora.items():
            corpus.warn_of_unknown_labels(predictors[task].tagset)
        return mean(corpus.score(predictors[task], self.engine) for task, corpus in corpora.items())

    def _tokenizer(self) -> Tokenizer:
        return next(iter(self.taggers_.values()))._tokenizer()

    def _build_runtime(self) -> dict[Hashable, Predictor]:
        return {task: tagger._runtime for task, tagger in self.taggers_.items()}

    def _corpora(
        self,
        X: Sentences,
        y: TaskLabels,
        sample_weight: ArrayLike | None,
        groups: Groups | None,
        suffix: str = "",
    ) -> dict[Hashable, Corpus]:
        """Check the caller's data, and give each task its corpus."""
        corpora = {}
        if isinstance(groups, Iterator):  # each task reads them
            groups = list(groups)
        for task, (sentences, tags) in _by_task(X, y, suffix).items():
            weights = check_weights(sample_weight, len(sentences))
            with about_task(task):
                corpora[task] = Corpus.checked(
                    sentences, tags, weights, groups, self.word_column, suffix
                )
        return corpora

    def _unfitted_tagger(self) -> SennaTagger:
        """Give a tagger with the parameters that all tasks have in common."""
        return from_fields(SennaTagger, self.get_params(deep=False))

    def _tagger_of_task(self, task: Hashable) -> SennaTagger:
        """Give an unfitted tagger with one task's parameters."""
        params = (self.task_params or {}).get(task, {})
        with about_task(task):
            if not isinstance(params, Mapping) or params.keys() - _OWN_TO_A_TASK:
                raise ValueError(
                    f"task_params gives {brief(params)}, but takes a dict of any of "
                    f"{', '.join(_OWN_TO_A_TASK)}. Other parameters are the same for all tasks."
                )
            tagger = self._unfitted_tagger().set_params(**params)
            check_params(tagger, tagger._rules)
        return tagger

    def _for_every_task(
        self, answer: Callable[[Predictor, Scored], Iterable[Answer]], X: Sentences, first: int = 0
    ) -> np.ndarray:
        """Run every task's predictor, and give each sentence a dict ``{task: result}``.

        ``answer`` turns scores into results, such as tags or probabilities. A sentence with no
        predicate column lacks the tasks that need one. ``first`` is the index of ``X[0]`` in a
        longer stream, for error messages.
        """
        predictors, sentences = self._fitted_runtime(), check_sentences(X, "X", first)
        result = np.fromiter(({} for _ in sentences), object, len(sentences))
        for task, predictor in predictors.items():
            encoder = predictor.encoder
            asked = [
                not encoder.predicate_input
                or Tokens([sentence], encoder.word_column, [index]).has(PREDICATE_COLUMN)
                for index, sentence in enumerate(sentences, first)
            ]
            task_X = [s if is_asked else () for s, is_asked in zip(sentences, asked, strict=True)]
            with about_task(task):
                answers = predictor.answers(
                    Request(task_X, self.engine, self.n_jobs, first), partial(answer, predictor)
                )
            for index in np.flatnonzero(asked):
                result[index][task] = answers[index]
        return result
