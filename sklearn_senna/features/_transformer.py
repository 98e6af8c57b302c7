"""A frozen transformer's vector for each token as a column."""

import os
import sys
from collections.abc import Hashable, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import lru_cache, partial
from itertools import accumulate, chain, groupby, pairwise
from operator import itemgetter
from typing import ClassVar, Self

import numpy as np

from .._encoding.context import document_numbers, has_documents
from .._encoding.normal_form import normal_form
from .._encoding.sentences import check_sentences
from .._saving.formats import without
from .._transformers.encoder import Encoder, title_if_capitals
from .._transformers.hub_model import HubModel
from .._transformers.passages import Passage, Words, passages
from .._utils.messages import warn
from .._utils.parameters import AUTO, FLAG, STRING, Rule, instance_of, one_of, whole
from .._utils.progress import progress_of
from .._utils.types import Auto, FilePath, Labels, Sentences
from ..exceptions import InputWarning
from ._base import FixedFeature, Samples, in_whole_documents, refuse_clash, with_column

_PROBE = ["The", "3", "ships", "left", "Tarnmouth", "."]
_LAYER = Rule(whole(-1000).accepts, "a whole number")
_LAYERS = Rule(
    lambda v: isinstance(v, list | tuple | range) and len(v) > 0 and all(map(_LAYER.accepts, v)),
    "a list of them",
)


class _Loaded:
    """A loaded model, with a cache of its vectors by (layers, precision, words) for later calls."""

    def __init__(self, encoder: Encoder) -> None:
        self.encoder = encoder
        self.probe = encoder(_PROBE, [0, len(_PROBE)], (-1,), lambda share: None).mean(axis=0)
        self.known: dict[tuple[tuple[int, ...], str, Words], np.ndarray] = {}
        self.room = {"fit": 2**30, "transform": 2**27}  # bytes left to cache, by calling method


@lru_cache(maxsize=2)
def _load(name: str, revision: str | None, device: str, changes: Hashable) -> _Loaded:
    """Load a model once. ``changes`` is only a cache key, so an edited folder is loaded anew."""
    return _Loaded(Encoder(name, revision, device))


@dataclass(eq=False, repr=False)
class TransformerFeature(HubModel, FixedFeature):
    """Add each token's vector in its sentence, from a frozen Hugging Face model, as a column.

    It needs the ``transformers`` extra. A token's vector, a read-only float32 array, is the mean
    of its pieces'. A sentence that is too long for the model is read in overlapping windows. A
    saved feature holds the model's name and commit, and not its weights.

    Parameters
    ----------
    model_name : str or path-like
        A name on the Hub, or a folder with a tokenizer and safetensors weights.
    layer : int, list of int or "auto", default="auto"
        The layer to read, or several to average: 0 is the model's input and -1 its last.
        ``"auto"`` averages the upper half.
    column : str, default="transformer"
        The new column's name.
    revision : str, optional
        A branch, tag or commit on the Hub. Fitting or saving fixes the commit that it leads to.
    recase : bool, default=True
        Whether the model reads a sentence that is all in capitals in title case. A cased model
        splits such headlines into letters.
    word_column : str, default="word"
        The key that holds the text in tokens that are dicts.
    device : str, default="auto"
        A PyTorch device, such as ``"cpu"``. ``"auto"`` takes a GPU if there is one.
    precision : {"float32", "bfloat16", "int8"}, default="float32"
        ``"int8"`` is several times as fast on a CPU, and needs the ``int8`` extra. The model is
        converted once, and kept in ``$SENNA_CACHE`` or else the user's cache folder. One that
        loses too much accuracy runs partly or wholly in float32, with a warning. In int8 a vector
        varies a little with the sentences beside it in a batch. A GPU uses float32 in its place.
        ``"bfloat16"`` is nearly exact, and fast only on a GPU or a CPU that has such numbers.
    context : int, default=0
        The most words of the neighbouring sentences that the model reads on either side, where
        ``X`` comes from :func:`in_documents`. 64 is usual, and takes about three times as long.
    verbose : bool or "auto", default="auto"
        ``"auto"`` draws a progress bar on a terminal or in a notebook. True also says on
        standard error how much each call encodes.

    Attributes
    ----------
    commit_ : str or None
        The Hub commit that is loaded from now on; None for a folder.
    layers_ : list of int
        The layers that are averaged.
    probe_ : ndarray
        The model's answer to one sentence, by which :meth:`transform` notices another model.

    Examples
    --------
    >>> from sklearn.pipeline import make_pipeline
    >>> from sklearn_senna import SennaTagger
    >>> bert = TransformerFeature("google-bert/bert-base-cased")
    >>> model = make_pipeline(bert, SennaTagger())
    >>> bert.transform([["Orla", "left"]])[0][0]["transformer"].shape  # doctest: +SKIP
    (768,)
    """

    model_name: FilePath
    _: KW_ONLY
    layer: int | Sequence[int] | Auto = "auto"
    column: str = "transformer"
    revision: str | None = None
    recase: bool = True
    word_column: str = "word"
    device: str = "auto"
    precision: str = "float32"
    context: int = 0
    verbose: bool | Auto = "auto"

    _rules: ClassVar[dict[str, Rule]] = {
        **FixedFeature._rules,
        "model_name": instance_of(str, os.PathLike, description="a model's name or folder"),
        "layer": AUTO | _LAYER | _LAYERS,
        "revision": one_of(None) | STRING,
        "recase": FLAG,
        "device": STRING,
        "precision": one_of("float32", "bfloat16", "int8"),
        "context": whole(0),
        "verbose": AUTO | FLAG | whole(0),
    }
    _migrations = (dict, without("normalises_"))

    def fit(self, X: Sentences, y: Labels | None = None) -> Self:  # type: ignore[override]
        """Load the model, and note which it is. Nothing is trained.

        Parameters
        ----------
        X : sequence of sentences
            They are only checked.
        y : ignored
            Present for the sake of pipelines.

        Returns
        -------
        self
        """
        (tokens := self._tokens(X)).required_words()
        if self.context and len(tokens.sentences) > 1 and not has_documents(tokens.sentences):
            problem = "context has no effect, since no sentence of X knows its document."
            warn(InputWarning(problem, "Pass in_documents(X, groups)."))
        loaded = _load(*self._source(anew=True))
        fitted = {"layers_": self._layers(loaded.encoder), "probe_": loaded.probe}
        self._adopt(fitted | self._pin(anew=True))
        return self

    def fit_transform(self, X: Sentences, y: Labels | None = None) -> Samples:
        """Call :meth:`fit`, then :meth:`transform`.

        Parameters
        ----------
        X, y
            As for :meth:`fit`.

        Returns
        -------
        list of lists of dict
        """
        X = check_sentences(X)
        return in_whole_documents(partial(self.fit(X)._transform, caller="fit"), X)

    def _transform(self, X: Sentences, caller: str = "transform") -> Samples:
        """Add the column. ``caller``, "fit" or "transform", picks the cache budget to use."""
        tokens = self._tokens(X)
        words = list(map(normal_form, tokens.required_words()))
        given = tokens.by_sentence(words)
        refuse_clash(tokens, self.column)  # now, and not after the long wait
        cased = [tuple(title_if_capitals(s) if self.recase else s) for s in given]
        read = self._passages(cased, document_numbers(tokens.sentences).tolist())
        vectors = self._vectors([passage.words for passage in read], caller)
        rows = (vectors[passage.words][passage.sentence] for passage in read if passage.words)
        return with_column(tokens, self.column, list(chain.from_iterable(rows)))

    def _vectors(self, sentences: list[Words], caller: str) -> dict[Words, np.ndarray]:
        """Give each passage's vectors, encoding only those that this process has not kept."""
        loaded = _load(*self._source())
        probe = getattr(self, "probe_", loaded.probe)
        if probe.shape != loaded.probe.shape or not np.allclose(probe, loaded.probe, atol=0.02):
            raise ValueError(
                f"{os.fspath(self.model_name)!r} is not the model that this feature was fitted "
                "with. Point model_name and revision at that one, or fit again."
            )
        layers = tuple(getattr(self, "layers_", None) or self._layers(loaded.encoder))
        keys = {sentence: (layers, self.precision, sentence) for sentence in sentences}
        found = {s: loaded.known[key] for s, key in keys.items() if key in loaded.known}
        new = [s for s in dict.fromkeys(sentences) if s and s not in found]
        if new:
            encoded = self._encode(loaded.encoder, new, layers)
            found.update(zip(new, encoded, strict=True))
            if (n_bytes := sum(vectors.nbytes for vectors in encoded)) <= loaded.room[caller]:
                loaded.known.update((keys[sentence], found[sentence]) for sentence in new)
                loaded.room[caller] -= n_bytes
        return found

    def _passages(self, sentences: list[Words], documents: list[int]) -> list[Passage]:
        """Give each sentence's passage: its words amid their context, and its slice of those."""
        if not self.context:
            return [Passage(words, slice(None)) for words in sentences]
        read: list[Passage] = []
        for _, run in groupby(zip(documents, sentences, strict=True), itemgetter(0)):
            read += passages([words for _, words in run], self.context)
        return read

    def _encode(
        self, encoder: Encoder, sentences: list[Words], layers: tuple[int, ...]
    ) -> list[np.ndarray]:
        """Run the model, and give each passage's read-only vectors."""
        offsets = [0, *accumulate(map(len, sentences))]
        description = f"encoding {offsets[-1]:,} tokens"
        if self.verbose and self.verbose != "auto":
            print(description, file=sys.stderr)
        words = list(chain.from_iterable(sentences))
        with progress_of(description, 1, bool(self.verbose) and len(words) > 100) as advance:
            vectors = encoder(words, offsets, layers, advance, self.precision)
        vectors.flags.writeable = False
        return [vectors[start:end] for start, end in pairwise(offsets)]

    def _layers(self, encoder: Encoder) -> list[int]:
        """Give the layers that ``layer`` names, counted from the model's input."""
        n_layers = encoder.config.num_hidden_layers
        if self.layer == "auto":
            return list(range((n_layers + 1) // 2, n_layers + 1))
        layers = np.atleast_1d(self.layer)
        if layers.max() > n_layers or layers.min() < -n_layers - 1:
            raise ValueError(
                f"layer is {self.layer!r}, but {os.fspath(self.model_name)!r} has the layers 0 "
                f"(its input) to {n_layers}."
            )
        return (layers % (n_layers + 1)).tolist()

    def _build_runtime(self) -> None:
        """The model is loaded on first use, so that a saved feature opens anywhere."""
