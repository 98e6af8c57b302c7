"""The HubTagger estimator."""

import os
import re
from collections.abc import Hashable, Iterator
from dataclasses import KW_ONLY, dataclass
from functools import lru_cache
from itertools import chain
from typing import ClassVar

import numpy as np
from scipy.special import softmax

from .._encoding.normal_form import normal_form
from .._encoding.sentences import Tokens, check_sentences
from .._encoding.tagset import TagSet
from .._estimators.base import FixedEstimator
from .._runtime.decoding import Chain
from .._transformers.encoder import Encoder, title_if_capitals
from .._transformers.hub_model import HubModel
from .._utils.parameters import FLAG, STRING, Rule, check_params, instance_of, one_of
from .._utils.types import FilePath
from ..tags import _AS_IOBES as AS_IOBES
from ..tags import detect_scheme
from ..tags._spelling import IO, OUTSIDE_TAGS, is_typed, join_tag, split_tag, standard_tag
from ..text._tokenizer import TOKENIZER, GivenTokenizer, Tokenizer, as_tokenizer
from ._base import Tagger
from ._decoding.decoder import Decoder, Request, Scored
from ._decoding.predictor import sentence_ranges

_CHUNK_TOKENS = 20_000  # enough that batches of one length can be formed
_LEAST_PROBABILITY = 1e-12
# Labels that training scripts give to padding and to a word's later pieces.
_FILLER = re.compile(r"\[\w+\]|</?\w+>|X|PAD|_|-100|", re.IGNORECASE)
_PARTS_OF_SPEECH = {"NOUN", "VERB", "ADJ", "ADV", "DET", "PRON", "NN", "VB", "JJ", "RB", "DT"}


def _scheme_of(names: list[str], given: str) -> str | None:
    """Tell the scheme of a model's labels, or None if they mark no spans."""
    if given != "auto":
        return None if given == "plain" else given
    names = [name for name in names if not _FILLER.fullmatch(name)]
    parts = list(map(split_tag, names))
    if any(map(is_typed, names)):
        return "IOB2" if all(parts) and any(part and part[0] in "BI" for part in parts) else None
    if not any(name in OUTSIDE_TAGS[:2] for name in names):
        return None
    # A model of parts of speech often has a spare O, which it never gives.
    if sum(name.upper() in _PARTS_OF_SPEECH for name in names) >= 3:
        return None
    return detect_scheme([names]) or IO


class _HubDecoder(Decoder):
    """Turns a model's probabilities into scores of IOBES tags, so that every path is legal."""

    def __init__(self, encoder: Encoder, precision: str, recase: bool, tag_scheme: str) -> None:
        self.model = encoder
        self._precision = precision
        self._recase = recase
        names = encoder.labels
        self._parts: list[tuple[str, str]] = []
        if (scheme := _scheme_of(names, tag_scheme)) is None:
            tagset = TagSet(None, [*names])
        else:
            spelled = ("O" if _FILLER.fullmatch(name) else name for name in names)
            self._parts = [split_tag(standard_tag(name, scheme)) or ("O", "") for name in spelled]
            labels = sorted({label for prefix, label in self._parts if prefix != "O"})
            tags = [join_tag(prefix, label) for label in labels for prefix in "BIES"]
            tagset = TagSet("IOB2", [*tags, "O"])
        super().__init__(tagset, Chain.among(tagset.legal_transitions()))

    def scored(self, request: Request) -> Iterator[Scored]:
        sentences = check_sentences(request.X, "X", request.first)
        for places in sentence_ranges(sentences, _CHUNK_TOKENS):
            numbers = range(request.first + places.start, request.first + places.stop)
            tokens = Tokens(sentences[places.start : places.stop], "word", numbers)
            offsets = np.array(tokens.offsets)
            probabilities = self._probabilities(tokens)
            if self.tagset.scheme is not None:
                probabilities = self._of_iobes(probabilities, offsets)
            scores = np.log(np.maximum(probabilities, _LEAST_PROBABILITY), dtype=np.float32)
            yield Scored(numbers, offsets, scores)

    def _probabilities(self, tokens: Tokens) -> np.ndarray:
        """Give the probability of each of the model's labels at each token."""
        if not (words := list(map(normal_form, tokens.required_words()))):
            return np.empty((0, len(self.model.labels)))
        if self._recase:
            words = list(chain.from_iterable(map(title_if_capitals, tokens.by_sentence(words))))
        scores = self.model(words, tokens.offsets, None, lambda share: None, self._precision)
        return softmax(scores, axis=1)

    def _of_iobes(self, probabilities: np.ndarray, offsets: np.ndarray) -> np.ndarray:
        """Turn (n_tokens, model's labels) probabilities into B, I, E, S for each type, then O."""
        n_labels = len(self.tagset.tags) // 4
        spans = np.zeros((len(probabilities), n_labels, 4))
        outside = np.zeros(len(probabilities))
        for column, (prefix, label) in zip(probabilities.T, self._parts, strict=True):
            if prefix == "O":
                outside += column
            else:
                tag = join_tag(AS_IOBES[prefix], label)
                spans[:, *divmod(self.tagset.tags.index(tag), 4)] += column
        if not any(prefix in "ESLU" for prefix, _ in self._parts):
            begin, inside = spans[..., 0], spans[..., 1]
            # The model marks no ends, so E is scored as I, and S as B. As in IOB1, an I also
            # opens a span, weighted by the probability that the word before is in none of its type.
            in_span_before = np.roll(begin + inside, 1, axis=0)
            in_span_before[offsets[offsets < len(spans)]] = 0
            opens = begin + inside * (1 - in_span_before)
            spans = np.stack([opens, inside, inside, opens], axis=-1)
        return np.column_stack([spans.reshape(len(spans), 4 * n_labels), outside])


@lru_cache(maxsize=2)
def _load(name: str, revision: str | None, device: str, changes: Hashable) -> Encoder:
    """Load a model once. ``changes`` differs when its folder has been written to."""
    return Encoder(name, revision, device, has_head=True)


@dataclass(eq=False, repr=False)
class HubTagger(HubModel, Tagger[_HubDecoder], FixedEstimator[_HubDecoder]):
    """A Hugging Face token-classification model as a tagger. It needs no :meth:`fit`.

    It needs the ``transformers`` extra. A word gets the scores of its first piece, and a sentence
    that is too long for the model is read in overlapping windows. Whatever scheme and spelling the
    model's span labels have, they come out as legal IOB2 tags. A saved tagger holds the model's
    name and commit, and not its weights.

    Parameters
    ----------
    model_name : str or path-like
        A name on the Hub, or a folder with a tokenizer and safetensors weights.
    revision, device, precision
        As for :class:`TransformerFeature`, with the same defaults.
    recase : bool, default=False
        Whether the model reads a sentence that is all in capitals in title case.
    tag_scheme : {"auto", "plain", "IO", "IOB2"}, default="auto"
        What the model's labels are, where they are not told rightly from their names: plain tags,
        bare types of span beside ``O``, or span tags with prefixes of any scheme.
    tokenizer : Tokenizer or str, optional
        What :func:`extract` and :func:`distill` split raw text with.

    Attributes
    ----------
    commit_ : str or None
        The commit on the Hub that :meth:`fit` or ``save`` found, which is loaded from then on.

    Examples
    --------
    >>> tagger = HubTagger("dslim/bert-base-NER")
    >>> tagger.predict([["Orla", "left", "Oslo"]])[0]  # doctest: +SKIP
    ['B-PER', 'O', 'B-LOC']
    """

    model_name: FilePath
    _: KW_ONLY
    revision: str | None = None
    device: str = "auto"
    precision: str = "float32"
    recase: bool = False
    tag_scheme: str = "auto"
    tokenizer: GivenTokenizer = None

    _rules: ClassVar[dict[str, Rule]] = {
        "model_name": instance_of(str, os.PathLike, description="a model's name or folder"),
        "revision": one_of(None) | STRING,
        "device": STRING,
        "precision": one_of("float32", "bfloat16", "int8"),
        "recase": FLAG,
        "tag_scheme": one_of("auto", "plain", IO, "IOB2"),
        "tokenizer": TOKENIZER,
    }

    def _prepare(self) -> None:
        _load(*self._source(anew=True))
        self.__dict__.update(self._pin(anew=True))

    @property
    def classes_(self) -> np.ndarray:
        """The tags, in the order of :meth:`predict_proba`'s columns."""
        return self._fitted_runtime().tagset.classes.copy()

    @property
    def tag_scheme_(self) -> str | None:
        """``"IOB2"``, or None where the model's labels mark no spans."""
        return self._fitted_runtime().tagset.scheme

    def _build_runtime(self) -> None:  # type: ignore[override]
        """Do nothing: the model is loaded on first use, so that a saved tagger opens anywhere."""

    def _fitted_runtime(self) -> _HubDecoder:
        check_params(self, self._rules)
        encoder = _load(*self._source())
        return _HubDecoder(encoder, self.precision, self.recase, self.tag_scheme)

    def _identity(self) -> tuple[object, ...]:
        """Give all that decides its answers. A model's name may come to mean other weights."""
        model = self._fitted_runtime().model
        return self.precision, self.recase, self.tag_scheme, model.identity, *model.labels

    def _tokenizer(self) -> Tokenizer:
        return as_tokenizer(self.tokenizer)
