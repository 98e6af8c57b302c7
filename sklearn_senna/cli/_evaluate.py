"""senna evaluate"""

import json
import re
from argparse import Namespace
from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from sklearn.base import BaseEstimator
from sklearn.metrics import accuracy_score, classification_report

from .._finding import Wanted
from .._utils.messages import counted, warn
from .._utils.types import Groups, State, Tags
from ..classification._answers import class_answers, classifies
from ..exceptions import InputWarning
from ..inspection import ErrorReport
from ..inspection._classes import sorted_class_errors
from ..inspection._errors import sorted_errors
from ..metrics import compare, span_classification_report, span_f1_score, unscored_labels
from ..tagging._fitting.corpus import corpus_type
from ..tags._span_lists import SPANS, holds_spans, span_lists
from ..tags._spelling import span_labels, tag_counts
from ..text import Tokenizer
from ._classes import read_texts
from ._corpora import Labelled, read_corpus
from ._deployed import in_characters, in_tokens
from ._models import Layer, layers_of, open_model
from ._terminal import printable, write

_LONGEST_SHOWN = 120  # characters of a text


class Outcome(NamedTuple):
    results: State  # for JSON
    paragraphs: list[str]
    # What two models are compared on.
    true: Sequence[Any]
    predicted: Sequence[Any]
    groups: Groups | None = None


def one_line(name: Hashable, finding: str, context: str) -> str:
    is_place = isinstance(name, str) and re.search(r"[/\\]|(line|record|sentence) \d+$", name)
    line = f"{name if is_place else f'id {name}'}: {finding}: {context[:_LONGEST_SHOWN]}"
    return printable(" ".join(line.split()))


def _layer(model: str, estimator: BaseEstimator, arguments: Namespace) -> Layer:
    layers = {layer.name: layer for layer in layers_of(estimator, model)}
    if len(layers) > 1:
        if arguments.task not in layers:
            raise ValueError(f"{model} has several tasks; give --task one of {list(layers)}.")
        return layers[arguments.task]
    if arguments.task and arguments.task not in layers and len(arguments.model) == 1:
        raise ValueError(f"{model} has only one task; drop --task.")
    return layers.popitem()[1]


def _refuse_other_tags(layer: Layer, y: list[Tags]) -> None:
    scheme = layer.finder.scheme
    own = set(layer.finder.tagset.classes.tolist()) - {"O"}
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


def _add_errors(outcome: Outcome, report: ErrorReport, arguments: Namespace) -> None:
    shown = []
    for error in report.errors[: arguments.show]:
        true, found = (span and span.label for span in (error.true, error.predicted))
        shown.append(
            {"id": error.id, "kind": error.kind, "true": true, "predicted": found}
            | {"text": error.text, "context": error.context}
        )
    outcome.results.update(errors=report.counts, examples=shown)
    lines = [
        one_line(
            e["id"],
            f"{e['kind']}, {e['true'] or 'O'} as {e['predicted'] or 'O'}",
            str(e["context"]),
        )
        for e in shown
    ]
    outcome.paragraphs.extend(filter(None, [repr(report), "\n".join(lines)]))


def _add_labels(outcome: Outcome, ignored: Sequence[str], arguments: Namespace) -> None:
    outcome.results["labels"] = span_classification_report(
        outcome.true,
        outcome.predicted,
        digits=4,
        ignore_labels=ignored,
        zero_division=0,
        output_dict=arguments.format == "json",
    )
    outcome.paragraphs.append(str(outcome.results["labels"]).rstrip())


def _on_raw_texts(layer: Layer, data: Labelled, arguments: Namespace) -> Outcome:
    assert data.texts is not None
    sides = in_characters(layer.finder, data.texts, Wanted(arguments.threshold))
    score = span_f1_score(sides.true, sides.found, zero_division=0)
    results: State = {"f1": score, "sentences": len(data.X), "tokens": sum(map(len, data.X))}
    results["texts"] = len(data.texts)
    first = (
        f"f1 {score:.4f} on {len(data.X):,} sentences, in {counted(len(data.texts), 'raw text')}"
    )
    outcome = Outcome(results, [first], sides.true, sides.found)
    _add_labels(outcome, (), arguments)
    if arguments.errors:
        X, by_token = in_tokens(layer.finder, data.texts, sides)
        ids = [text.name for text in data.texts]
        _add_errors(outcome, sorted_errors(layer.finder, X, *by_token, ids), arguments)
    return outcome


def _of_tagger(layer: Layer, arguments: Namespace) -> Outcome:
    if arguments.tokenizer:
        layer = replace(layer, finder=layer.finder.after(Tokenizer(arguments.tokenizer), ()))
    props_as = "predicates" if layer.finds_predicates else None
    data = read_corpus(
        arguments.files,
        arguments,
        layer.finder.tokenizer,
        props_as,
        says_what=False,
        may_overlap=layer.finder.tagset.scheme == SPANS,
    )
    y, tagset = data.y, layer.finder.tagset
    if tagset.tags:
        _refuse_other_tags(layer, y)
    corpus = corpus_type(y, tagset.scheme).checked(data.X, y, None, None, "")
    if tagset.tags:
        corpus.warn_of_unknown_labels(tagset)
    if data.texts is not None and tagset.scheme and not arguments.gold_tokens:
        return _on_raw_texts(layer, data, arguments)
    batch = layer.finder.batch_of_sentences(data.X)
    X = list(batch.sentences)
    corpus = corpus_type(y, tagset.scheme).checked(X, y, None, None, "")
    if arguments.threshold and tagset.scheme is None:
        raise ValueError("the model's tags mark no spans; drop --threshold.")
    predicted = layer.finder.predict(batch, Wanted(arguments.threshold))
    metric, score = "f1" if tagset.scheme else "accuracy", corpus.score_of(predicted, tagset)
    results: State = {metric: score, "sentences": len(X), "tokens": sum(map(len, X))}
    first = f"{metric} {score:.4f} on {len(X):,} sentences"
    outcome = Outcome(results, [first], tagset.standard(y), tagset.standard(predicted), data.groups)
    if tagset.scheme and not any(None in tags for tags in y):
        _add_labels(outcome, unscored_labels(X), arguments)
    if arguments.errors:
        _add_errors(outcome, sorted_errors(layer.finder, X, y, predicted, data.ids), arguments)
    if ignored := unscored_labels(X):
        sides = (span_lists(side) for side in (outcome.true, outcome.predicted))
        true, found = (
            [[s for s in own if s.label not in ignored] for own in side] for side in sides
        )
        return outcome._replace(true=true, predicted=found)
    return outcome


def _of_classifier(model: BaseEstimator, arguments: Namespace) -> Outcome:
    data = read_texts(arguments.files, arguments, says_what=False)
    answers = class_answers(model, data.texts)
    answers = answers._replace(classes=list(map(str, answers.classes)))
    if unknown := sorted(set(data.names) - set(answers.classes)):
        problem = f"the model lacks the labels {unknown[:20]}; its own are {answers.classes[:20]}."
        if len(unknown) == len(data.names):
            raise ValueError(f"{problem} Choose the labels' column with --tag.")
        warn(InputWarning(problem))
    names = [*answers.classes, *unknown] if answers.is_multilabel else None
    y = data.y(names)
    predicted = data._replace(labels=answers.labels).y(names) if names else answers.labels
    score = accuracy_score(y, predicted)
    report = classification_report(
        y,
        predicted,
        target_names=names,
        digits=4,
        zero_division=0,
        output_dict=arguments.format == "json",
    )
    results: State = {"accuracy": score, "texts": len(y), "labels": report}
    paragraphs = [f"accuracy {score:.4f} on {len(y):,} texts", printable(str(report).rstrip())]
    true = [[name for name in names if name in own] for own in data.labels] if names else y.tolist()
    if arguments.errors:
        errors = sorted_class_errors(answers, data.texts, true, data.ids)
        shown = errors.errors[: arguments.show]
        results["examples"] = [error._asdict() for error in shown]
        lines = [one_line(e.id, f"{e.true} as {e.predicted}", e.text) for e in shown]
        paragraphs.extend(filter(None, [repr(errors), "\n".join(lines)]))
    is_right = [[int(a == b)] for a, b in zip(true, answers.labels, strict=True)]
    return Outcome(results, paragraphs, [[1]] * len(y), is_right)


def _add_comparison(outcome: Outcome, first: Outcome, name: str) -> None:
    """Models that split the texts differently, or are scored differently, have no common ground."""
    metrics = [next(iter(one.results)) for one in (first, outcome)]
    if metrics[0] != metrics[1] or list(first.true) != list(outcome.true):
        return
    gain = compare(
        first.true, first.predicted, outcome.predicted, groups=first.groups, random_state=0
    )
    outcome.results["comparison"] = {"against": name, **gain._asdict()}
    verdict = "better" if gain.low > 0 else "worse" if gain.high < 0 else "no clear difference"
    outcome.paragraphs.append(
        f"difference in {metrics[0]} from {name}: {gain.difference:+.4f} "
        f"(95% interval {gain.low:+.4f} to {gain.high:+.4f}): {verdict}"
    )


def run(arguments: Namespace) -> None:
    first = None
    for name in arguments.model:
        model = open_model(name, arguments)
        if classifies(model):
            outcome = _of_classifier(model, arguments)
        else:
            outcome = _of_tagger(_layer(name, model, arguments), arguments)
        if first is not None:
            _add_comparison(outcome, first, arguments.model[0])
        results, (line, *rest) = outcome[:2]
        if len(arguments.model) > 1:
            results, line = {"model": name, **results}, f"{name}: {line}"
        if arguments.format == "json":
            write(json.dumps(results) + "\n")
        else:
            write(("" if first is None else "\n") + "\n\n".join([line, *rest]) + "\n")
        first = first or outcome
