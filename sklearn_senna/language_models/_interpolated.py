"""The InterpolatedLanguageModel estimator."""

from dataclasses import KW_ONLY, dataclass
from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import logsumexp
from sklearn.base import BaseEstimator, clone
from sklearn.frozen import FrozenEstimator

from .._encoding.groups import held_out, neighbouring_runs
from .._encoding.text import END, Part, check_rereadable
from .._estimators.base import FRACTION, RANDOM_STATE, new_rng
from .._estimators.composition import Composition, Members, unfrozen
from .._utils.parameters import Rule, check_member_weights, check_params
from .._utils.types import Labels, Seed, Sentences
from ._base import LanguageModel, TextRuntime

Models = dict[str, LanguageModel[TextRuntime]]


class _Mixture(TextRuntime):
    """The fitted members, each with an array that maps the first member's word ids to its ids."""

    def __init__(self, models: Models) -> None:
        super().__init__(next(iter(models.values()))._runtime.lexicon)
        self.members = []
        for model in models.values():
            member_ids = model._runtime.lexicon.encode(self.lexicon.words.tolist())
            member_ids[END] = END
            self.members.append((model, member_ids))


def _best_weights(members: Models, X: Sentences, name: str) -> np.ndarray:
    """Maximise the likelihood of held-out text by expectation maximisation."""
    by_member = [
        np.concatenate([[], *(values for _, values in member._scored_blocks(X, name))])
        for member in members.values()
    ]
    if not len(by_member[0]):
        raise ValueError(f"{name} has no sentences; the weights are fitted on some.")
    likelihoods = np.exp(by_member - np.max(by_member, axis=0))  # (members, tokens)
    weights = np.full(len(members), 1 / len(members))
    for _ in range(1000):
        previous, weights = weights, weights * (likelihoods / (weights @ likelihoods)).mean(axis=1)
        if np.abs(weights - previous).max() < 1e-7:
            break
    return weights / weights.sum()


def _fitted(members: dict[str, BaseEstimator], X: Sentences) -> Models:
    return {name: unfrozen(clone(member).fit(X, None)) for name, member in members.items()}


def _check_vocabularies(members: Models) -> None:
    """Refuse members that do not know the same words."""
    (first, model), *others = members.items()
    for name, other in others:
        if odd := set(model.vocabulary_) ^ set(other.vocabulary_):
            raise ValueError(
                f"{first!r} and {name!r} have different vocabularies: only one knows {min(odd)!r}. "
                "Give every member the same vocabulary parameter, such as one's vocabulary_."
            )


@dataclass(eq=False, repr=False)
class InterpolatedLanguageModel(Composition[_Mixture], LanguageModel[_Mixture]):
    """A weighted mean of several language models' probabilities.

    Parameters
    ----------
    estimators : list of (str, language model)
        Named models of one vocabulary. They are cloned and fitted; wrap a fitted one in
        ``sklearn.frozen.FrozenEstimator`` to use it as it is.
    weights : array-like of shape (n_estimators,), optional
        The members' weights, which are scaled to sum to one. By default they are fitted on
        held-out text.
    validation_fraction : float, default=0.1
        The share of ``X`` that is held out where there is no other held-out text.
    random_state : int, RandomState or None, default=None
        Seeds that split.

    Attributes
    ----------
    named_estimators_ : dict
        The fitted members, by name.
    weights_ : ndarray of shape (n_estimators,)
        Their weights.
    vocabulary_ : ndarray of str
        The first member's: the columns of :meth:`predict_proba`.

    Examples
    --------
    >>> from sklearn_senna import NGramLanguageModel
    >>> from sklearn_senna.datasets import load_sample
    >>> X, _ = load_sample()
    >>> members = [(f"order{n}", NGramLanguageModel(order=n, smoothing="add_k")) for n in (1, 2)]
    >>> model = InterpolatedLanguageModel(members).fit(X[:300], X_val=X[300:])
    >>> model.score(X[300:]) > max(m.score(X[300:]) for m in model.named_estimators_.values())
    True
    """

    estimators: Members
    _: KW_ONLY
    weights: ArrayLike | None = None
    validation_fraction: float = 0.1
    random_state: Seed = None

    _rules: ClassVar[dict[str, Rule]] = {
        "validation_fraction": FRACTION,
        "random_state": RANDOM_STATE,
    }

    def fit(self, X: Sentences, y: Labels | None = None, *, X_val: Sentences | None = None) -> Self:
        """Fit the members and, unless they are given, the weights.

        Parameters
        ----------
        X : re-iterable of sentences
            The members' training text. Where all are frozen, it is the held-out text instead.
        y : ignored
            Present for the sake of pipelines.
        X_val : re-iterable of sentences, optional
            Held-out text for the weights. Without it the members are fitted twice: on most of
            ``X`` to find the weights, then on all of it.

        Returns
        -------
        self
        """
        check_params(self, self._rules)
        members = self._checked_members()
        for name, member in members.items():
            if not isinstance(unfrozen(member), LanguageModel):
                raise ValueError(
                    f"{name!r} is a {type(unfrozen(member)).__name__}, which gives words no "
                    "probabilities; use n-gram and feed-forward language models."
                )
        weights = check_member_weights(self.weights, len(members))
        check_rereadable(X)
        check_rereadable(X_val, "X_val")
        n_frozen = sum(isinstance(member, FrozenEstimator) for member in members.values())
        if 0 < n_frozen < len(members) and self.weights is None and X_val is None:
            raise ValueError(
                "a frozen member may have seen X, and would then take too much of the weight. "
                "Pass held-out text as X_val, or give weights."
            )
        fitted = _fitted(members, X)
        _check_vocabularies(fitted)
        if self.weights is None:
            if X_val is not None:
                weights = _best_weights(fitted, X_val, "X_val")
            elif n_frozen:
                weights = _best_weights(fitted, X, "X")
            else:
                runs = neighbouring_runs(sum(1 for _ in X))
                mend = "Pass X_val or weights."
                held = held_out(runs, self.validation_fraction, new_rng(self.random_state), [mend])
                weights = _best_weights(_fitted(members, Part(X, ~held)), Part(X, held), "X")
        self._adopt({"named_estimators_": fitted, "weights_": weights})
        return self

    def _build_runtime(self) -> _Mixture:
        return _Mixture(self.named_estimators_)

    @property
    def _reach(self) -> int:
        return max(member._reach for member in self.named_estimators_.values())

    def _log_probabilities(self, ids: np.ndarray) -> np.ndarray:
        each = [model._log_probabilities(id_map[ids]) for model, id_map in self._runtime.members]
        return logsumexp(each, axis=0, b=self.weights_[:, None])

    def _next_word(self, ids: np.ndarray) -> np.ndarray:
        each = [model._next_word(id_map[ids])[:, id_map] for model, id_map in self._runtime.members]
        return np.tensordot(self.weights_, each, 1)
