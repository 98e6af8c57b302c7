"""Fit one tagger, or several over shared layers. A *task* is one network with its corpus."""

from collections.abc import Hashable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace

import numpy as np

from ..._encoding.predicates import PREDICATE_COLUMN, depends_on_predicate
from ..._encoding.sentences import Tokens
from ..._encoding.tokens import TokenEncoder
from ..._encoding.word_features import check_word_features
from ..._training.fit import Callbacks, fit
from ..._training.history import Fitted
from ..._training.objective import Objective
from ..._training.schedule import EarlyStopping, Schedule
from ..._utils.messages import located
from ..._utils.types import State, Weights
from ...vectors import loaded_vectors
from .._decoding.predictor import Predictor
from .calibration import fitted_temperature
from .corpus import Corpus
from .growing import grown_weights, refuse_other_shape
from .settings import Settings
from .stored import TrainingCorpus
from .task import Task, learn_tagset


@dataclass(frozen=True)
class Run:
    """What all tasks of one fit have in common."""

    rng: np.random.Generator
    stopping: EarlyStopping | None = None
    callbacks: Callbacks = None
    is_steady: bool = False  # whether the learning rate stays as it starts
    shares_first_layer: bool = False


def about_task(name: Hashable) -> AbstractContextManager[None]:
    """Put a task's name before any error from within."""
    return located(f"task {name!r}")


def _learn_encoder(settings: Settings, tokens: Tokens) -> TokenEncoder:
    """Learn the vocabularies and scales of a new network's inputs."""
    return TokenEncoder.learn(
        tokens,
        word_features=check_word_features(settings.word_features),
        embedding_size=settings.word_width(tokens.has(PREDICATE_COLUMN)),
        word_vectors=loaded_vectors(settings.word_vectors),
        fine_tune_vectors=settings.fine_tune_vectors,
        reads_documents=settings.reads_documents(tokens.sentences),
    )


def _train(tasks: Sequence[Task], run: Run, start: Weights | None = None) -> Fitted:
    """Train the tasks' networks together, from new weights or from ``start``."""
    # There is one optimiser, so where "auto" differs the first deep network's choice stands.
    leader = max(tasks, key=lambda task: task.network.backbone.is_deep)
    recipe, defaults = leader.recipe, leader.network.backbone.defaults
    schedule = Schedule(
        recipe.solver,
        recipe.learning_rate,
        n_epochs=max(task.recipe.n_epochs for task in tasks),
        stopping=run.stopping,
        verbose=bool(leader.settings.verbose),
        weight_decay=recipe.weight_decay,
        is_steady=run.is_steady,
        rows_have_momentum=recipe.solver != "muon" or defaults.muon_rows_have_momentum,
    )
    objectives = [
        Objective(
            task.network,
            task.recipe.dropout,
            seed=int(run.rng.integers(2**31)),
            validate=None if task.validation is None else task.validate,
            weights=start,
            shares_first_layer=run.shares_first_layer and not task.network.encoder.predicate_input,
            n_passes=task.recipe.n_epochs,
            rate=task.recipe.learning_rate / recipe.learning_rate,
            all_in_keras=task.settings.engine == "keras",
        )
        for task in tasks
    ]
    sources = [task.batches(run.rng) for task in tasks]
    return fit(objectives, sources, schedule, run.rng, run.callbacks)


def _attributes(task: Task, trained: State, earlier: Predictor | None = None) -> State:
    """Give a tagger's fitted attributes, from its task and what training made."""
    state = task.attributes() | trained
    return state | {
        "temperature_": fitted_temperature(task, state, earlier.temperature if earlier else None)
    }


def fit_tagger(
    settings: Settings,
    corpus: TrainingCorpus,
    validation: Corpus | None,
    run: Run,
    earlier: Predictor | None = None,
) -> State:
    """Train a new network, or go on from an ``earlier`` one, which is not changed."""
    tagset = learn_tagset(corpus, settings, earlier.tagset if earlier else None)
    corpus = corpus.without_idle()
    if run.stopping and validation is None:
        corpus, validation = corpus.split(run.stopping.fraction, run.rng)
    encoder = earlier.encoder if earlier else None
    for part in corpus.parts():
        if earlier:
            earlier.encoder.refuse_lacking(part.sentences)
        encoder = encoder.grown(part.tokens) if encoder else _learn_encoder(settings, part.tokens)
    assert encoder is not None
    if earlier is None:
        task, start = Task(settings, corpus, validation, encoder, tagset), None
    else:
        settings = settings.as_before(earlier.network.description())
        task = Task(settings, corpus, validation, encoder, tagset)
        refuse_other_shape(earlier.network, task.network, settings)
        start = grown_weights(earlier.network, earlier.weights, task.network)
    return _attributes(task, _train([task], run, start).attributes(), earlier)


def _task_encoders(
    common: Settings, corpora: Mapping[Hashable, Corpus], shares_first_layer: bool
) -> dict[Hashable, TokenEncoder]:
    """Learn one encoder from all tasks' sentences, and narrow it to the columns of each task."""
    sentences = {
        number: sentence
        for corpus in corpora.values()
        for number, sentence in zip(corpus.numbers, corpus.sentences, strict=True)
    }
    whole = _learn_encoder(
        common, Tokens(list(sentences.values()), common.word_column, list(sentences))
    )
    roles = {  # the tasks of semantic role labelling, which read the predicate
        name for name, corpus in corpora.items() if depends_on_predicate(corpus.tokens, corpus.tags)
    }
    # One first layer needs one set of columns.
    alike = corpora.keys() - roles if shares_first_layer else set()
    encoders = {}
    for name, corpus in corpora.items():
        readers = [corpora[other].tokens for other in (alike if name in alike else [name])]
        encoders[name] = replace(
            whole.narrowed(readers, corpus.tokens),
            predicate_input=whole.predicate_input if name in roles else None,
        )
    return encoders


def _check_first_layers(tasks: Mapping[Hashable, Task]) -> None:
    """Refuse tasks that are to share a first layer but give it different shapes."""
    shapes = {
        name: (task.network.backbone.window_size, task.network.backbone.n_units)
        for name, task in tasks.items()
        if not task.network.encoder.predicate_input
    }
    if len(set(shapes.values())) > 1:
        raise ValueError(
            "shared='first_layer' needs one window_size and one first hidden size, but the tasks "
            f"have {shapes}. Give them the same, or use shared='embeddings'."
        )


def fit_tasks(
    common: Settings,
    settings: Mapping[Hashable, Settings],
    task_weights: Mapping[Hashable, float],
    corpora: Mapping[Hashable, Corpus],
    validations: Mapping[Hashable, Corpus],
    run: Run,
) -> tuple[dict[Hashable, State], State]:
    """Give each task's fitted attributes, and those of the whole training."""
    tagsets, training, held_out = {}, {}, dict(validations)
    for name, corpus in corpora.items():
        with about_task(name):
            tagsets[name] = learn_tagset(corpus, settings[name])
            training[name] = corpus.without_idle()
            if run.stopping and not validations:
                training[name], held_out[name] = training[name].split(
                    run.stopping.fraction, run.rng
                )
    tasks = {}
    for name, encoder in _task_encoders(common, training, run.shares_first_layer).items():
        with about_task(name):
            tasks[name] = Task(
                settings[name],
                training[name],
                held_out.get(name),
                encoder,
                tagsets[name],
                task_weights.get(name, 1.0),
            )
    if run.shares_first_layer:
        _check_first_layers(tasks)
    fitted = _train(list(tasks.values()), run)
    by_task = {
        name: _attributes(task, fitted.attributes(index))
        for index, (name, task) in enumerate(tasks.items())
    }
    return by_task, fitted.curves()
