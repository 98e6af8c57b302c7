"""What senna tag writes for a batch of texts, from taggers or from a classifier."""

import json
from argparse import Namespace
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from sklearn.base import BaseEstimator

from .._finding import checked_wanted
from .._saving.ready import NAMES
from .._utils.types import Json
from ..classification._answers import class_answers
from ..inspection._html import PAGE_END, PAGE_START
from ..io._annotations.tasks import UNITS, TaskWriter, file_parts
from ..tags import Entity
from ..text import Tokenizer
from ._analysis import Analyser, Analysis
from ._formats import CsvWriter, as_conll, as_html, as_table
from ._json import as_json, own_fields
from ._models import Layer, has_rules, layers_of, open_layers, with_rules
from ._records import Text
from ._terminal import printable

_TAKEN_NAMES = ("text", "start", "end", "sentence", "tokens", "roles")
_SPAN_COLUMNS = ("start", "end", "label", "span", "probability")

Models = Sequence[tuple[str, BaseEstimator]]


class Writer(NamedTuple):
    lines: Callable[[list[Text]], list[str]]  # one for each text
    opening: str = ""
    between: str = ""
    closing: str = ""


def _of_tasks(format: str, tasks: Callable[[list[Text]], Sequence[object]]) -> Writer:
    if format == "label_studio":
        return Writer(lambda texts: list(map(json.dumps, tasks(texts))), *file_parts(format))
    return Writer(lambda texts: [json.dumps(task) + "\n" for task in tasks(texts)])


def _task_writer(format: str, arguments: Namespace) -> TaskWriter:
    return TaskWriter(format, label_key=arguments.label_key, score_key=f"{arguments.prefix}score")


def _layers(models: Models, arguments: Namespace) -> list[Layer]:
    if has_rules(arguments):
        if len(models) > 1:
            raise ValueError("rules go around one model; give --model once, or not at all.")
        model = with_rules(models[0][1] if models else None, arguments)
        return layers_of(model, "entities")
    layers = [layer for name, model in models for layer in layers_of(model, name)]
    if len(layers) == 1 and models[0][0] not in NAMES:
        return [replace(layers[0], name="entities" if layers[0].finder.scheme else "tag")]
    return layers


def _finder(layers: list[Layer], arguments: Namespace) -> Layer | None:
    """Give the layer that finds predicates, if any finds roles."""
    names = [layer.name for layer in layers if not layer.finds_roles]
    if len(layers) - len(names) > 1:
        raise ValueError("two of the models find semantic roles; give one --model that does.")
    if clashes := [name for name in names if name in _TAKEN_NAMES or names.count(name) > 1]:
        raise ValueError(f"two columns would be called {clashes[0]!r}; rename the model's file.")
    if len(names) == len(layers):
        return None
    finders = [layer for layer in layers if layer.finds_predicates]
    return (finders or open_layers("en_predicates", arguments))[0]


class Tagging:
    def __init__(self, models: Models, arguments: Namespace) -> None:
        self._arguments = arguments
        self._layers = layers = _layers(models, arguments)
        tokenizer = (
            Tokenizer(arguments.tokenizer) if arguments.tokenizer else layers[0].finder.tokenizer
        )
        has_spans = any(layer.finder.scheme for layer in layers)
        if not has_spans and (arguments.no_tokens or arguments.threshold):
            raise ValueError("the model's tags mark no spans; drop --no-tokens and --threshold.")
        if arguments.format in ("csv", *UNITS) and (
            len(layers) > 1 or not has_spans or layers[0].finds_roles
        ):
            raise ValueError(
                f"--format {arguments.format} holds the spans of one model. Give one --model that "
                "finds some, such as en_entities."
            )
        self._analyse = Analyser(
            layers,
            _finder(layers, arguments),
            None if arguments.input_format == "tokens" else tokenizer,
            checked_wanted(arguments.threshold, "likeliest"),
            needs_tags=not arguments.no_tokens and arguments.format not in ("csv", *UNITS),
        )
        self.n_jobs = layers[0].finder.n_jobs

    def sureness(self, texts: list[Text]) -> np.ndarray:
        """Give the log probability that all the answers for a text are right."""
        batch = self._analyse.batch([text.text for text in texts])
        layers = [layer for layer in self._layers if not layer.finds_roles]
        if not layers:
            raise ValueError("--least-sure cannot rank by semantic roles; give another --model.")
        return np.sum([layer.finder.confidence(batch) for layer in layers], axis=0)

    def writer(self, format: str, first: Text) -> Writer:
        arguments = self._arguments
        if format in UNITS:
            return _of_tasks(format, partial(self._tasks, _task_writer(format, arguments)))
        if format == "jsonl":
            options = self._layers, arguments.prefix, not arguments.no_tokens
            return Writer(lambda texts: as_json(texts, self._analysis(texts), *options))
        if format == "csv":
            table = CsvWriter(first, [arguments.prefix + name for name in _SPAN_COLUMNS])
            return Writer(partial(self._rows, table), table.header)
        hues: dict[str, int] = {}

        def lines(texts: list[Text]) -> list[str]:
            analysis, numbers = self._analysis(texts), range(len(texts))
            if format == "html":
                return [as_html(analysis, number, hues) for number in numbers]
            write = as_table if format == "table" else as_conll
            return [write(analysis.sentences(number)) for number in numbers]

        return Writer(lines, PAGE_START, "", PAGE_END) if format == "html" else Writer(lines)

    def _analysis(self, texts: list[Text]) -> Analysis:
        return self._analyse([text.text for text in texts])

    def _entities(self, texts: list[Text]) -> list[list[Entity]]:
        return self._analysis(texts).columns[self._layers[0].name].entities or []

    def _tasks(self, writer: TaskWriter, texts: list[Text]) -> list[Json]:
        answers = zip(texts, self._entities(texts), np.exp(self.sureness(texts)), strict=True)
        return [
            writer.task(text.text, entities, text.fields or {}, float(score))
            for text, entities, score in answers
        ]

    def _rows(self, table: CsvWriter, texts: list[Text]) -> list[str]:
        return [
            table.rows(text, [(*entity[:4], round(entity.probability, 4)) for entity in entities])
            for text, entities in zip(texts, self._entities(texts), strict=True)
        ]


class Classifying:
    n_jobs = None

    def __init__(self, models: Models, arguments: Namespace) -> None:
        if len(models) > 1 or has_rules(arguments) or arguments.threshold:
            raise ValueError(
                "a classifier labels whole texts, so it goes with no other --model, no rules and "
                "no --threshold."
            )
        if arguments.format in ("conll", "html"):
            raise ValueError(f"--format {arguments.format} is for tags, and this is a classifier.")
        self._model = models[0][1]
        self._arguments = arguments

    def sureness(self, texts: list[Text]) -> np.ndarray:
        return np.log(class_answers(self._model, [text.text for text in texts]).sureness)

    def writer(self, format: str, first: Text) -> Writer:
        names = [self._arguments.prefix + name for name in ("label", "probability")]
        if format in UNITS:
            return _of_tasks(format, partial(self._tasks, _task_writer(format, self._arguments)))
        table = CsvWriter(first, names) if format == "csv" else None

        def line(text: Text, label: object, probability: float) -> str:
            if format == "jsonl":
                added = dict(zip(names, (label, probability), strict=True))
                return json.dumps({**own_fields(text, names), **added}, ensure_ascii=False) + "\n"
            joined = ", ".join(map(str, label)) if isinstance(label, list) else str(label)
            if table is not None:
                return table.rows(text, [(joined, probability)])
            return printable(f"{joined}\t{probability:.4f}\t{' '.join(text.text.split())}") + "\n"

        def lines(texts: list[Text]) -> list[str]:
            answers = class_answers(self._model, [text.text for text in texts])
            return list(map(line, texts, answers.labels, answers.sureness.round(4).tolist()))

        return Writer(lines, table.header if table else "")

    def _tasks(self, writer: TaskWriter, texts: list[Text]) -> list[Json]:
        answers = class_answers(self._model, [text.text for text in texts])
        return [
            writer.task_of_classes(
                text.text,
                text.fields or {},
                list(map(str, label if isinstance(label, list) else [label])),
                score,
            )
            for text, label, score in zip(
                texts, answers.labels, answers.sureness.tolist(), strict=True
            )
        ]
