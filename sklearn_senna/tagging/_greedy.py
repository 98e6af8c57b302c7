"""The GreedyTagger estimator."""

from dataclasses import dataclass
from typing import ClassVar

from .._encoding.grid import padded
from .._encoding.sentences import check_sentences, check_tags
from .._estimators.training import KerasModelMixin
from .._networks.backbones import CausalBackbone
from .._utils.parameters import AUTO, ONE_SIZE, Rule, check_argument, whole
from .._utils.types import Arrays, Labels, Sentences
from ._base import NetworkTagger
from ._decoding.predictor import GreedyPredictor
from ._fitting.settings import Settings
from ._parameters import TAG_SCHEME


@dataclass(eq=False, repr=False, kw_only=True)
class GreedyTagger(KerasModelMixin, NetworkTagger[GreedyPredictor]):
    """A tagger that decides each tag in turn, from the words so far and the tags before.

    The vectors of a word, the words before it and their tags are concatenated, and go through tanh
    units to a softmax: a neural maximum-entropy Markov model. It is trained on the true tags. It
    never looks ahead, so it is less accurate than :class:`SennaTagger`, whose parameters for
    inputs and training it shares. It does not force ``V`` onto a predicate.

    Parameters
    ----------
    n_words : int, default=3
        The number of words that it sees, the tagged word last.
    n_tags : int, default=2
        The number of earlier tags that it sees.
    beam_size : int, default=1
        The number of partial paths that prediction keeps; 1 is greedy. It may be changed after
        fitting.
    hidden_layer_sizes : int, tuple of one int or "auto", default="auto"
        The width of the one hidden layer, by default 128.
    activation : {"tanh", "relu", "hardtanh"}, default="tanh"
        Its non-linearity.

    Attributes
    ----------
    classes_, tag_scheme_, transition_tags_, network_, encoder_, weights_
        As for :class:`SennaTagger`.
    loss_curve_, n_iter_, validation_scores_, best_validation_score_
        As for :class:`SennaTagger`; validation decodes greedily.

    Notes
    -----
    :meth:`predict_proba` gives each token's softmax over the legal tags, given the predicted tags
    before it, and :meth:`predict_spans` the product of those over a span.

    Examples
    --------
    >>> X, y = [["a", "row"], ["we", "row"]] * 20, [["DET", "NOUN"], ["PRON", "VERB"]] * 20
    >>> GreedyTagger(beam_size=2, random_state=0).fit(X, y).predict([["we", "row"]])[0]
    ['PRON', 'VERB']
    """

    n_words: int = 3
    n_tags: int = 2
    beam_size: int = 1
    activation: str = "tanh"
    tag_scheme: str = "auto"

    _rules: ClassVar[dict[str, Rule]] = {
        **NetworkTagger._rules,
        "n_words": whole(1),
        "n_tags": whole(1),
        "beam_size": whole(1),
        "hidden_layer_sizes": AUTO | ONE_SIZE,
        "tag_scheme": TAG_SCHEME,
    }
    _predictor_type = GreedyPredictor

    def encode(self, X: Sentences, y: Labels | None = None) -> Arrays:
        """Give the inputs of :meth:`to_keras`'s model, padded to the longest sentence.

        The model gives scores of shape (sentences, positions, tags), with tags as in
        ``transition_tags_``.

        Parameters
        ----------
        X : sequence of sentences
            As for :meth:`fit`.
        y : sequence of sequences of tags, optional
            The tags that each token sees before it; by default the predicted ones.

        Returns
        -------
        dict of str to ndarray
            One row a sentence; ``"mask"`` is false at padding.
        """
        X, head = check_sentences(X), self._fitted_runtime().network.head
        tags = self.predict(X).tolist() if y is None else check_tags(y, X)
        encoded = self._encoded(X)
        encoded.by_token.update(head.targets(tags, encoded.offsets, is_partial=False).inputs)
        return padded(encoded)

    def _settings(self, **overrides: int | str) -> Settings:
        architecture = CausalBackbone.architecture
        return super()._settings(architecture=architecture, window_size=self.n_words, **overrides)

    def _fitted_runtime(self) -> GreedyPredictor:
        predictor = super()._fitted_runtime()
        check_argument("beam_size", self.beam_size, self._rules["beam_size"])
        predictor.beam_size = int(self.beam_size)
        return predictor
