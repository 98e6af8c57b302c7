"""Fit several tasks' networks over shared layers."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from statistics import mean
from typing import Any

import numpy as np

from .._encoding.predicates import depends_on_predicate
from .._encoding.sentences import Tokens
from ._corpus import Corpus
from ._fitting import Task, learn_encoder, stops_early


@contextmanager
def about_task(name: Any) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise ValueError(f"task {name!r}: {error}") from None


def _read_tasks(params: Mapping[str, Any], tasks: Mapping[Any, Task]) -> None:
    """Give every task the same tables, of those columns that its sentences have."""
    sentences = {
        number: sentence
        for task in tasks.values()
        for number, sentence in zip(task.corpus.numbers, task.corpus.sentences, strict=True)
    }
    whole = learn_encoder(
        params, Tokens(list(sentences.values()), params["word_column"], list(sentences))
    )
    tokens = {name: task.corpus.tokens() for name, task in tasks.items()}
    roles = {name for name, t in tasks.items() if depends_on_predicate(tokens[name], t.corpus.tags)}
    # One first layer needs one set of columns.
    alike = tasks.keys() - roles if params["shared"] == "first_layer" else set()
    for name, task in tasks.items():
        readers = [tokens[other] for other in (alike if name in alike else [name])]
        encoder = replace(
            whole.narrowed(readers, tokens[name]),
            predicate_input=whole.predicate_input if name in roles else None,
        )
        with about_task(name):
            task.read(tokens[name], encoder)


def _check_first_layers(tasks: Mapping[Any, Task]) -> None:
    shapes = {
        name: (t.network["window_size"], t.network["hidden_layer_sizes"][0])
        for name, t in tasks.items()
        if not t.encoder.predicate_input
    }
    if len(set(shapes.values())) > 1:
        raise ValueError(
            "shared='first_layer' needs one window_size and one first hidden size, but the tasks "
            f"have {shapes}. Give them the same, or use shared='embeddings'."
        )


def fit_tasks(
    params: Mapping[str, Any],
    task_params: Mapping[Any, Mapping[str, Any]],
    task_weights: Mapping[Any, float],
    corpora: Mapping[Any, Corpus],
    validations: Mapping[Any, Corpus],
    rng: np.random.Generator,
    keras_callbacks: Sequence[Any],
) -> tuple[dict[Any, dict[str, Any]], dict[str, Any]]:
    """Give each task's fitted attributes, and those of the whole training."""
    stops, tasks = stops_early(params, bool(validations)), {}
    for name, corpus in corpora.items():
        with about_task(name):
            holds_out = stops and not validations
            tasks[name] = Task(task_params[name], corpus, validations.get(name), holds_out, rng)
    _read_tasks(params, tasks)
    if params["shared"] == "first_layer":
        _check_first_layers(tasks)

    from .._training.joint import interleaved, joint_model, task_weights_of
    from .._training.loop import train
    from .._training.networks import SharedLayers
    from .._training.stepper import Schedule
    from .._training.weights import initialise

    shared = SharedLayers(params["shared"] == "first_layer")
    models, losses = zip(*(task.build(rng, shared) for task in tasks.values()), strict=True)
    model = joint_model(models)
    initialise(model, rng, as_paper=params["solver"] == "fan_in_sgd")
    # There is one optimiser, so where "auto" differs the deepest network's choice stands.
    each = [task.settings for task in tasks.values()]
    settings = max(each, key=lambda own: own["architecture"] != "window") | {
        "max_iter": max(own["max_iter"] for own in each)
    }
    batches = interleaved(
        [task.batches(rng, task_weights.get(name, 1.0)) for name, task in tasks.items()],
        [own["max_iter"] for own in each],
        [own["learning_rate_init"] / settings["learning_rate_init"] for own in each],
    )
    scored = [(index, t) for index, t in enumerate(tasks.values()) if t.validation is not None]

    def validate(weights: Mapping[str, np.ndarray]) -> float:
        return mean(task.validate(task_weights_of(weights, index)) for index, task in scored)

    schedule = Schedule.from_settings(settings, stops)
    trained = train(model, losses, batches, schedule, validate if scored else None, keras_callbacks)
    weights = trained.pop("weights_")
    return {
        name: task.attributes() | trained | {"weights_": task_weights_of(weights, index)}
        for index, (name, task) in enumerate(tasks.items())
    }, trained
