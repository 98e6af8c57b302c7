"""A SavedModel that takes raw strings."""

import os
import tempfile
from pathlib import Path

import numpy as np
import tensorflow as tf
from sklearn.base import BaseEstimator

from .._estimators.composition import steps_and_tagger
from .._finding.unwrapping import tokenizer_and_features
from .._utils.processes import cleaning_up_if_killed
from .._utils.types import FilePath
from ..classification import ConvolutionalClassifier
from ..tagging import SennaTagger
from ..text import Tokenizer
from ._inputs import GraphEncoder
from ._spans import graph_spans
from ._tokens import GraphTokenizer, GraphTokens


def _constant(labels: np.ndarray) -> tf.Tensor:
    return tf.constant(list(map(str, labels)) if labels.dtype.kind in "OU" else labels)


class _Exported(tf.Module):
    """The graph from texts to answers, with the signatures ``serve`` and ``batched``."""

    def __init__(self, estimator: BaseEstimator, tokenizer: Tokenizer) -> None:
        super().__init__()
        runtime = estimator._fitted_runtime()
        model = estimator.to_keras()
        self._tokenizer = GraphTokenizer(tokenizer)
        self._encoder = GraphEncoder(runtime.encoder)
        self._weights = [variable.value for variable in model.weights]

        def tags(tokens: GraphTokens, scores: tf.Tensor) -> dict[str, tf.Tensor]:
            lengths = tokens.words.row_lengths()
            path = model.get_layer("crf").decode(scores, lengths)
            # In IOB1 the tag to write depends on the tag before. Index n_tags means none before.
            before = tf.pad(path, [[0, 0], [1, 0]], constant_values=scores.shape[-1])[:, :-1]
            classes = tf.gather_nd(runtime.class_after, tf.stack([before, path], axis=-1))
            written = tf.gather(_constant(estimator.classes_), classes)
            named = {"tokens": tokens.words, "starts": tokens.starts, "ends": tokens.ends}
            named["tags"] = tf.RaggedTensor.from_tensor(written, lengths)
            padded = {name: rows.to_tensor() for name, rows in named.items()}
            spans = graph_spans(runtime, tokens, scores, path) if runtime.tagset.scheme else {}
            return padded | {"lengths": lengths} | spans

        def probabilities(tokens: GraphTokens, scores: tf.Tensor) -> dict[str, tf.Tensor]:
            if estimator._head.is_softmax:
                values = tf.nn.softmax(scores)
            else:
                is_binary = not estimator.is_multilabel_
                values = tf.sigmoid(tf.concat([-scores, scores], 1) if is_binary else scores)
            return {"probabilities": values, "classes": _constant(estimator.classes_)}

        def serve(texts: tf.Tensor) -> dict[str, tf.Tensor]:
            tokens = self._tokenizer(texts)
            answer = tags if isinstance(estimator, SennaTagger) else probabilities
            return answer(tokens, model(self._encoder(tokens.words)))

        def batched(texts: tf.Tensor) -> dict[str, tf.Tensor]:
            outputs = serve(texts)
            if "classes" in outputs:
                outputs["classes"] = tf.tile(outputs["classes"][None], [tf.size(texts), 1])
            return outputs

        signature = [tf.TensorSpec([None], tf.string, "texts")]
        self.serve = tf.function(serve, input_signature=signature, autograph=False)
        self.batched = tf.function(batched, input_signature=signature, autograph=False)


def _refusal(what: str, why: str) -> ValueError:
    return ValueError(f"{what} cannot be exported: {why}. Serve this model with save and load.")


def _exportable(estimator: BaseEstimator) -> tuple[BaseEstimator, Tokenizer]:
    """Give an estimator's network and tokenizer, or say which part of it cannot be exported."""
    steps, last = steps_and_tagger(estimator)
    if not isinstance(last, SennaTagger | ConvolutionalClassifier):
        raise _refusal(type(last).__name__, "only SennaTagger and ConvolutionalClassifier can")
    encoder = last._fitted_runtime().encoder
    opening, steps = tokenizer_and_features(steps)
    tokenizer = opening or last._tokenizer()
    if steps:
        raise _refusal(f"the step {type(steps[0]).__name__}", "it runs in Python")
    if encoder.reads_documents:
        raise _refusal("context='document'", "the graph tags each string as one sentence")
    if encoder.token_inputs:
        column = next(iter(encoder.column_inputs), "predicate")
        raise _refusal(f"the column {column!r}", "raw text does not have it")
    for source in encoder.pretrained_inputs:
        if (pieces := source.vectors._pieces) and pieces.bert_options is None:
            raise _refusal("this Hub model's table", "its tokenizer is no WordPiece like BERT's")
        if pieces and source.tuned:
            raise _refusal(
                "fine_tune_vectors with a Hub table", "its words are looked up in Python"
            )
    if tokenizer.lemmas is not None:
        raise _refusal("the Tokenizer's lemmas", "they are looked up in Python")
    if tokenizer.abbreviations is not None:
        raise _refusal("the Tokenizer's abbreviations", "they are joined in Python")
    if not isinstance(tokenizer.method, str):
        raise _refusal("a Tokenizer whose method is a tagger", "export that tagger on its own")
    tokenizer.transform([])  # checks its parameters
    return last, tokenizer


def export_saved_model(estimator: BaseEstimator, path: FilePath) -> None:
    """Write a SavedModel that takes raw strings, and needs only TensorFlow and tensorflow-text.

    Its ``serve`` function, which is also the default signature, takes a vector ``texts``. A tagger
    tags each string as one sentence, and gives ``tokens``, ``starts`` and ``ends`` in characters,
    and ``tags``, all padded on the right, with ``lengths``. A tagger of spans also gives
    ``span_starts``, ``span_ends``, ``span_labels`` and ``span_probabilities``, with ``n_spans``.

    A classifier gives ``probabilities``, whose columns are ``classes``. The signature ``"batched"``
    repeats ``classes`` for each text, since TensorFlow Serving's row format and batching need a
    batch axis on every output.

    Parameters
    ----------
    estimator : fitted SennaTagger or ConvolutionalClassifier
        Or a search that ends in one, or a ``Pipeline`` of a :class:`~sklearn_senna.Tokenizer` and
        one. It must read words alone; anything else is refused by name.
    path : str or path-like
        A folder that is new or empty. It appears only once it is complete.

    Examples
    --------
    >>> export_saved_model(tagger, "ner/1")  # doctest: +SKIP
    >>> model = tf.saved_model.load("ner/1")  # doctest: +SKIP
    >>> model.serve(["Orla left."])["tags"]  # doctest: +SKIP
    """
    last, tokenizer = _exportable(estimator)
    target = Path(path).resolve()
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise ValueError(f"{os.fspath(path)} exists already; name a new or empty folder.")
    target.parent.mkdir(parents=True, exist_ok=True)
    module = _Exported(last, tokenizer)
    signatures = {"serving_default": module.serve, "batched": module.batched}
    with (
        cleaning_up_if_killed(),
        tempfile.TemporaryDirectory(prefix=".", dir=target.parent) as scratch,
    ):
        tf.saved_model.save(module, draft := Path(scratch, "model"), signatures=signatures)
        if target.exists():
            target.rmdir()
        draft.rename(target)
