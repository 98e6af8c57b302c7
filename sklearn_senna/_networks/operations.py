"""The operations that networks are written in.

A value holds a vector for each token, or for each sample. Only ``mean_of_others`` reads across the
end of a sentence. ``name`` is a layer's name, which starts the paths of its weights.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Generic, NamedTuple, TypeVar

from .._encoding.tagset import LegalTransitions
from .._encoding.tokens import TokenEncoder

# A Keras tensor, a NumPy array, or where weights are declared just a width.
Value = TypeVar("Value")
Loss = TypeVar("Loss")

# Keeps the normalisation of a zero vector finite.
NORM_EPSILON = 1e-5
# The inputs that name spans, by their first and last positions in all rows laid end to end.
SPAN_FIRSTS, SPAN_LASTS = "span_firsts", "span_lasts"


class Window(NamedTuple):
    """A convolution that sees ``before`` and ``after`` words around each token."""

    name: str
    before: int
    after: int
    n_units: int

    @property
    def size(self) -> int:
        return self.before + 1 + self.after


def widest_margin(windows: Sequence[Window]) -> int:
    return max(max(window.before, window.after) for window in windows)


class Dropout(NamedTuple):
    """How one layer's units are dropped in training."""

    share: float = 1.0  # of the estimator's dropout rate
    is_spatial: bool = False  # whether a unit is dropped at all positions at once


class Table(NamedTuple):
    """A learned table of ``n_rows`` vectors."""

    name: str
    n_rows: int
    width: int
    is_tied: bool = False  # whether ``word_scores`` uses it too


class Ids(NamedTuple):
    """An input that holds row numbers of a table. ``shape`` leaves out the batch axis."""

    name: str
    shape: tuple[int | None, ...]


class Distances(NamedTuple):
    """A convolution's table of the distances from its window to the tagged word."""

    window_size: int
    max_distance: int
    width: int


class Operations(ABC, Generic[Value]):
    """What a ``forward`` method may call: to run in NumPy or Keras, or to declare its weights."""

    # Reading the inputs.

    @abstractmethod
    def token_windows(
        self, encoder: TokenEncoder, windows: Sequence[Window], dropout: Dropout
    ) -> Value:
        """Look up each token's vector, and give the windows' outputs over those, side by side.

        A learned vector stands for every position outside the sentence.
        """

    @abstractmethod
    def feature_layer(self, name: str, n_features: int, n_units: int, is_sparse: bool) -> Value:
        """A dense layer over the rows of the input ``"features"``."""

    @abstractmethod
    def lookup(self, table: Table, ids: Ids, columns: range | None = None) -> Value:
        """Give each id's row, or with ``columns`` the rows of those ids side by side."""

    # Within one token or sample.

    @abstractmethod
    def dense(
        self,
        name: str,
        x: Value,
        n_units: int,
        *,
        bias: bool = True,
        is_output: bool = False,
        reuse: bool = False,
    ) -> Value:
        """Give ``x @ kernel + bias``. With ``reuse``, the earlier layer of that name serves."""

    @abstractmethod
    def activate(self, x: Value, activation: str) -> Value:
        """Apply "relu", "hardtanh", "tanh" or "logistic"."""

    @abstractmethod
    def normalise(self, x: Value) -> Value:
        """Scale each vector to a root mean square of 1."""

    @abstractmethod
    def add(self, x: Value, other: Value) -> Value:
        """Add two values of one width."""

    @abstractmethod
    def concatenate(self, *values: Value) -> Value:
        """Put values side by side."""

    @abstractmethod
    def dropout(self, x: Value, dropout: Dropout) -> Value:
        """Zero some units in training."""

    # Along a sentence.

    @abstractmethod
    def convolution(
        self, name: str, x: Value, n_units: int, *, size: int = 3, dilation: int = 1
    ) -> Value:
        """Convolve ``size`` positions, an odd number, with zeros outside the sentence."""

    @abstractmethod
    def gated_recurrence(self, gates: Value) -> Value:
        """Run a quasi-recurrent layer. The thirds of ``gates`` are forget, candidate and output."""

    @abstractmethod
    def distance_pooling(self, name: str, x: Value, distances: Distances, pooling: str) -> Value:
        """Pool over the sentence once for each token, adding a vector for each word's distance."""

    @abstractmethod
    def predicate_context(self, x: Value) -> Value:
        """Give each token its predicate's vector, beside the mean from there to the token."""

    @abstractmethod
    def sentence_mean(self, x: Value) -> Value:
        """Give each token the mean over its sentence."""

    @abstractmethod
    def text_pooling(self, x: Value, pooling: str, floor: float) -> Value:
        """Give each text one vector, by "max" or "mean". No value of ``x`` is below ``floor``."""

    @abstractmethod
    def over_spans(self, x: Value) -> Value:
        """Give each span the sum of ``x``'s thirds: at its first token, its last, and its mean."""

    # Across sentences.

    @abstractmethod
    def mean_of_others(self, x: Value, groups: str) -> Value:
        """Give each token the mean over the others of its group in the input ``groups``, or 0."""

    # Output layers.

    @abstractmethod
    def crf(self, name: str, scores: Value, legal: LegalTransitions) -> Value:
        """Give ``scores`` back. The layer holds the transitions, for the loss and for decoding."""

    @abstractmethod
    def word_scores(self, table: Table, x: Value) -> Value:
        """Score every word of a tied table: its row's product with ``x``, plus a bias."""

    @abstractmethod
    def pair_scores(
        self, name: str, contexts: Value, middles: Value, corrupt: Value, activation: str
    ) -> Value:
        """Score each context with its own middle word, then with each corrupt word of its group."""


class Losses(ABC, Generic[Loss]):
    """What a network can be trained on. A batch holds ``"targets"`` and their ``"weights"``."""

    @abstractmethod
    def paths(self, crf: str) -> Loss:
        """The likelihood of whole paths. Boolean targets allow several tags at a token.

        Float targets are a teacher's marginals, and give the cross-entropy of the two
        distributions over paths.
        """

    @abstractmethod
    def softmax(self, smoothing: float = 0.0) -> Loss:
        """The likelihood of one class, of any of several, or of a distribution over them."""

    @abstractmethod
    def sigmoid(self, smoothing: float = 0.0) -> Loss:
        """The likelihood of a 0 or 1 for each output."""

    @abstractmethod
    def spans(self, token_layer: str) -> Loss:
        """The sigmoid loss of each of a batch's spans, and of ``token_layer`` at each token."""

    @abstractmethod
    def sampled_softmax(self, table: Table, layer: str) -> Loss:
        """A softmax over ``word_scores`` of that layer, estimated from the batch's candidates."""

    @abstractmethod
    def ranking(self, layer: str, criterion: str, n_corrupt: int) -> Loss:
        """How far the corrupt words of ``pair_scores`` lead the true one."""
