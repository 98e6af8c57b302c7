"""senna evaluate"""

import json
from argparse import Namespace
from typing import Any

from .._span_lists import holds_spans, span_lists
from .._tag_spelling import span_labels, tag_counts
from .._types import State, Tags
from ..inspection._errors import sorted_errors
from ..metrics import span_classification_report, unscored_labels
from ..tagging._corpus import corpus_type
from ._corpora import read_corpus
from ._models import Layer, open_layers
from ._terminal import write


def _layer(model: str, arguments: Namespace) -> Layer:
    layers = {layer.name: layer for layer in open_layers(model, arguments)}
    if len(layers) > 1:
        if arguments.task not in layers:
            raise ValueError(f"{model} has several tasks; give --task one of {list(layers)}.")
        return layers[arguments.task]
    if arguments.task and arguments.task not in layers and len(arguments.model) == 1:
        raise ValueError(f"{model} has only one task; drop --task.")
    return layers.popitem()[1]


def _refuse_other_tags(layer: Layer, y: list[Tags]) -> None:
    scheme = layer.tagger.tag_scheme_
    own = set(layer.tagset.classes.tolist()) - {"O"}
    true: set[Any]
    if holds_spans(y):
        true, own = {span.label for spans in span_lists(y) for span in spans}, layer.labels
    else:
        true = set(tag_counts(y)) - {"O"}
        if scheme and (labels := span_labels(true, scheme)):
            true, own = set(labels), layer.labels
    if true and not true & own:
        raise ValueError(
            f"the model has none of these tags: {sorted(true, key=str)[:20]}; its own are "
            f"{sorted(own, key=str)[:20]}. Give the labels the model's names, or choose another "
            "column with --tag."
        )


def _evaluate(model: str, arguments: Namespace) -> tuple[State, list[str]]:
    """Give the results for JSON, and as paragraphs."""
    layer = _layer(model, arguments)
    tokenizer = arguments.tokenizer or layer.stages.tokenizer
    props_as = "predicates" if layer.finds_predicates else None
    X, y, _ = read_corpus(arguments.files, arguments, tokenizer, props_as, says_what=False)
    if not layer.stages.reads_text:
        _refuse_other_tags(layer, y)
    X, tagset = list(layer.stages.with_features(X)), layer.tagset
    corpus = corpus_type(y, tagset.scheme).checked(X, y, None, None, "")
    predicted = layer.tagger.predict(X).tolist()
    if tagset.tags:
        corpus.warn_of_unknown_labels(tagset)
    metric, score = "f1" if tagset.scheme else "accuracy", corpus.score_of(predicted, tagset)
    results: State = {metric: score, "sentences": len(X), "tokens": sum(map(len, X))}
    lines = [f"{metric} {score:.4f} on {len(X):,} sentences"]
    if tagset.scheme and not any(None in tags for tags in y):
        results["labels"] = span_classification_report(
            tagset.standard(y),
            tagset.standard(predicted),
            digits=4,
            ignore_labels=unscored_labels(X),
            zero_division=0,
            output_dict=arguments.format == "json",
        )
        lines.append(str(results["labels"]).rstrip())
    if arguments.errors:
        results["errors"] = (errors := sorted_errors(layer.tagger, X, y, predicted)).counts
        lines.append(repr(errors))
    return results, lines


def run(arguments: Namespace) -> None:
    for number, model in enumerate(arguments.model):
        results, lines = _evaluate(model, arguments)
        if len(arguments.model) > 1:
            results = {"model": model, **results}
            lines[0] = f"{model}: {lines[0]}"
        if arguments.format == "json":
            write(json.dumps(results) + "\n")
        else:
            write(("\n" if number else "") + "\n\n".join(lines) + "\n")
