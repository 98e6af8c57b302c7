"""The EnsembleTagger estimator."""

from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline
from sklearn.utils.parallel import Parallel, delayed

from .._encoding.sentences import is_sequence
from .._estimators.base import RANDOM_STATE, new_rng
from .._estimators.composition import Composition, Members, seeded_clone, steps_and_tagger
from .._runtime.decoding import Chain, viterbi
from .._utils.parameters import (
    N_JOBS,
    Rule,
    check_argument,
    check_member_weights,
    check_params,
    one_of,
)
from .._utils.types import Groups, Labels, Seed, Sentences, State
from ..text._tokenizer import Tokenizer
from ._base import NetworkTagger, Tagger
from ._decoding.decoder import Decoder, Request, Scored, sums_over
from ._decoding.predictor import CHUNK_TOKENS
from ._span_tagger import SpanTagger

# A greedy member gives minus infinity to tags that its own path forbids. This floor lets the other
# members outvote it.
_LEAST_LOG_PROBABILITY = -30.0
# Where votes are tied, the earlier member wins.
_SENIORITY = 1e-4


def _fit_member(member: BaseEstimator, X: Sentences, y: Labels, options: State) -> BaseEstimator:
    """Fit a member, unless it is frozen. ``options`` are the further arguments of ``fit``."""
    if isinstance(member, FrozenEstimator):
        return member.estimator
    if not isinstance(member, Pipeline):
        return member.fit(X, y, **options)
    # Step by step, as a Pipeline would hand the validation data on untransformed.
    if len(member) > 1:
        steps = member[:-1]
        X = steps.fit_transform(X, y)
        member.steps[:-1] = steps.steps
        if options["X_val"] is not None:
            options = options | {"X_val": steps.transform(options["X_val"])}
    _fit_member(member[-1], X, y, options)
    return member


def _listed(data: Any) -> Any:
    """Make an iterable a list, since every member reads it. Leave other input to their checks."""
    return list(data) if is_sequence(data) else data


class _Vote(Decoder):
    """Decodes the mean of its members' scores, or with ``is_hard`` the votes of their paths."""

    def __init__(self, members: dict[str, BaseEstimator], weights: np.ndarray) -> None:
        self._members = list(map(steps_and_tagger, members.values()))
        self._weights = weights
        self.is_hard = False
        predictors = [tagger._fitted_runtime() for _, tagger in self._members]
        tagset, self.encoder = predictors[0].tagset, predictors[0].encoder
        for name, predictor in zip(members, predictors, strict=True):
            if predictor.tagset != tagset:
                raise ValueError(
                    f"{name!r} and {next(iter(members))!r} have different tags or tag schemes. "
                    "Fit every member on the same tags."
                )
        learned = [member.network.head.transitions(member.weights) for member in predictors]
        transitions, start = (np.tensordot(weights, each, 1) for each in zip(*learned, strict=True))
        legal = tagset.legal_transitions()
        super().__init__(tagset, Chain.among(legal, transitions, start))
        self._only_legality = Chain.among(legal)
        self.temperature = float(weights @ [predictor.temperature for predictor in predictors])

    def scored(self, request: Request) -> Iterator[Scored]:
        X, predictors, streams = _listed(request.X), [], []
        for steps, tagger in self._members:
            member_X = X
            for step in steps:
                member_X = step.transform(member_X)
            predictor = tagger._fitted_runtime()
            member_request = Request(member_X, tagger.engine, first=request.first)
            predictors.append(predictor)
            streams.append(predictor.scored(member_request, CHUNK_TOKENS))  # all cut alike
        for chunks in zip(*streams, strict=True):
            yield self._count(predictors, chunks) if self.is_hard else self._average(chunks)

    def _average(self, chunks: tuple[Scored, ...]) -> Scored:
        """Give the weighted mean of the members' scores for one chunk."""
        total = np.zeros_like(chunks[0].scores)
        for weight, chunk in zip(self._weights.tolist(), chunks, strict=True):
            least = -np.inf if chunk.path is None else _LEAST_LOG_PROBABILITY
            total += weight * np.maximum(chunk.scores, least)
        # A member's Keras decoder has that member's transitions, and not their mean.
        return chunks[0]._replace(scores=total, path=None, viterbi=None)

    def _count(self, predictors: list[Decoder], chunks: tuple[Scored, ...]) -> Scored:
        """Give each tag's share of the votes, and the legal path that has the most."""
        shares, bonus = np.zeros((2, *chunks[0].scores.shape), np.float32)
        paths = np.array([p.path(chunk) for p, chunk in zip(predictors, chunks, strict=True)])
        for rank, member_path in enumerate(paths):
            votes = np.arange(len(shares)), member_path
            shares[votes] += self._weights[rank]
            bonus[votes] += _SENIORITY * 0.5**rank
        path = viterbi(shares + bonus, chunks[0].offsets, *self._only_legality, self.same_tags)
        return chunks[0]._replace(scores=shares, path=path, votes=paths)

    def tag_probabilities(self, chunk: Scored) -> np.ndarray:
        return chunk.scores.astype(float) if self.is_hard else super().tag_probabilities(chunk)

    def _run_probabilities(
        self, chunk: Scored, path: np.ndarray, starts: np.ndarray, ends: np.ndarray
    ) -> np.ndarray:
        if chunk.votes is None:
            return super()._run_probabilities(chunk, path, starts, ends)
        return np.minimum(self._weights @ (sums_over(chunk.votes != path, starts, ends) == 0), 1)


@dataclass(eq=False, repr=False)
class EnsembleTagger(Composition[_Vote], Tagger[_Vote]):
    """Several taggers that decide together. The result is always a legal sequence of tags.

    Parameters
    ----------
    estimators : list of (str, tagger)
        Each a :class:`SennaTagger`, a :class:`GreedyTagger`, or a ``Pipeline`` that ends in one.
        They are cloned and fitted; wrap a fitted one in ``sklearn.frozen.FrozenEstimator`` to use
        it as it is.
    voting : {"soft", "hard"}, default="soft"
        ``"soft"`` decodes the mean of the members' tag and transition scores. ``"hard"`` takes
        the legal path that agrees with most of their predicted tags, and probabilities
        are then shares of the votes. It may be changed after fitting.
    weights : array-like of shape (n_estimators,), optional
        The members' weights, by default equal.
    n_jobs : int, optional
        How many members are fitted at once, each in its own process; -1 is one for each core.
    random_state : int, RandomState or None, default=None
        Gives a different seed to each member that has none of its own.

    Attributes
    ----------
    named_estimators_ : dict
        The fitted members, by name.
    weights_ : ndarray of shape (n_estimators,)
        Their weights, which sum to one.
    classes_, tag_scheme_
        As for :class:`SennaTagger`.

    Examples
    --------
    >>> from sklearn_senna import SennaTagger
    >>> members = [(f"window{size}", SennaTagger(window_size=size)) for size in (1, 3)]
    >>> X, y = [["Orla", "Vennick", "sings"]] * 20, [["B-PER", "I-PER", "O"]] * 20
    >>> EnsembleTagger(members, random_state=0).fit(X, y).predict(X[:1])[0]
    ['B-PER', 'I-PER', 'O']
    """

    estimators: Members
    _: KW_ONLY
    voting: str = "soft"
    weights: ArrayLike | None = None
    n_jobs: int | None = None
    random_state: Seed = None

    _rules: ClassVar[dict[str, Rule]] = {
        "voting": one_of("soft", "hard"),
        "n_jobs": N_JOBS,
        "random_state": RANDOM_STATE,
    }

    def fit(
        self,
        X: Sentences,
        y: Labels,
        sample_weight: ArrayLike | None = None,
        *,
        groups: Groups | None = None,
        X_val: Sentences | None = None,
        y_val: Labels | None = None,
    ) -> Self:
        """Fit every member that is not frozen.

        Parameters
        ----------
        X, y, sample_weight, groups, X_val, y_val
            As for :meth:`SennaTagger.fit`.

        Returns
        -------
        self
        """
        check_params(self, self._rules)
        members = self._checked_members()
        for name, member in members.items():
            tagger = steps_and_tagger(member)[1]
            if not isinstance(tagger, NetworkTagger) or isinstance(tagger, SpanTagger):
                raise ValueError(
                    f"{name!r} is a {type(tagger).__name__}; a member is a SennaTagger, a "
                    "GreedyTagger, or a Pipeline that ends in one."
                )
        weights = check_member_weights(self.weights, len(members))
        X, y, rng = _listed(X), _listed(y), new_rng(self.random_state)
        options = {"sample_weight": sample_weight, "groups": groups, "X_val": X_val, "y_val": y_val}
        options = {name: _listed(value) for name, value in options.items()}
        clones = [seeded_clone(member, rng) for member in members.values()]
        fitted = Parallel(self.n_jobs)(
            delayed(_fit_member)(clone, X, y, options) for clone in clones
        )
        named = dict(zip(members, fitted, strict=True))
        tagset = _Vote(named, weights).tagset
        tags = {"classes_": tagset.classes.copy(), "tag_scheme_": tagset.scheme}
        self._adopt({"named_estimators_": named, "weights_": weights, **tags})
        return self

    def _tokenizer(self) -> Tokenizer:
        return steps_and_tagger(next(iter(self.named_estimators_.values())))[1]._tokenizer()

    def _build_runtime(self) -> _Vote:
        return _Vote(self.named_estimators_, self.weights_)

    def _fitted_runtime(self) -> _Vote:
        vote = super()._fitted_runtime()
        check_argument("voting", self.voting, self._rules["voting"])
        vote.is_hard = self.voting == "hard"
        return vote
