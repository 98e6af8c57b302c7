"""The model that senna train's options ask for, built up option by option for --cv to compare."""

from argparse import Namespace
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from sklearn.base import BaseEstimator, clone

from .. import (
    GazetteerFeature,
    SennaTagger,
    SpanTagger,
    TransformerFeature,
    WordVectors,
    default_student,
    make_tagger,
    presets,
)
from .._utils.types import Groups, Labels, Sentences
from ._models import configured, fastest_precision, fit_with_validation
from ._options import labelled_path

Validation = tuple[Sentences, Labels] | None
_TRANSFORMER_CONTEXT = 64  # words
_COMMON = ("tokenizer", "tag_scheme", "word_column", "random_state", "verbose")


@dataclass(frozen=True)
class Setup:
    """An unfitted tagger with its features."""

    option: str  # the command's option that this setup adds to the one before it
    tagger: SennaTagger | SpanTagger
    gazetteer: GazetteerFeature | None = None
    transformer: TransformerFeature | None = None

    def model(self) -> BaseEstimator:
        steps = [step for step in (self.gazetteer, self.transformer) if step is not None]
        return clone(make_tagger(*steps, self.tagger) if steps else self.tagger)

    def fitted(
        self, X: Sentences, y: Labels, groups: Groups, validation: Validation = None
    ) -> BaseEstimator:
        return fit_with_validation(self.model(), X, y, validation, groups=groups)

    def student(self, teacher: BaseEstimator, context: str | None) -> BaseEstimator:
        """Give the model that learns from ``teacher``: this one without its transformer."""
        kind = type(self.tagger)
        defaults, usual = default_student(teacher).get_params(deep=False), kind().get_params()
        given = self.tagger.get_params(deep=False)
        # Parameters that the user changed win over a student's defaults.
        params = defaults | {name: value for name, value in given.items() if value != usual[name]}
        params["context"] = context or params["context"]
        tables = [*_listed(given["word_vectors"]), *_listed(defaults["word_vectors"])]
        tagger = kind(**params | {"word_vectors": tables or None})
        return replace(self, tagger=tagger, transformer=None).model()


def _listed(word_vectors: Any) -> list[Any]:
    if isinstance(word_vectors, list | tuple):
        return list(word_vectors)
    return [] if word_vectors is None else [word_vectors]


def _gazetteer(arguments: Namespace) -> GazetteerFeature:
    """Read the lists of --gazetteer. Without a label, a file may have one after each tab."""
    entries: list[Any] = []
    for given in arguments.gazetteer:
        label, path = labelled_path(given)
        entries.append({label: Path(path)} if label else Path(path))
    tokenizer = list if arguments.tokenizer == "characters" else None
    return GazetteerFeature(entries, tokenizer=tokenizer, encoding=arguments.encoding).fit()


def setups(arguments: Namespace, kind: type[SennaTagger | SpanTagger]) -> list[Setup]:
    """Give the default setup, then one more for each option given. The last has them all."""
    parameters = kind().get_params()
    preset = getattr(presets, arguments.preset.upper()) if arguments.preset else {}
    preset = {name: value for name, value in preset.items() if name in parameters}
    tagger = configured(kind, arguments, preset | {"tokenizer": arguments.tokenizer})
    # These say what the data is, so every setup needs them.
    common = {name: getattr(tagger, name) for name in _COMMON if name in parameters}
    found = [Setup("defaults", kind(**common))]
    if arguments.preset or dict(arguments.set).keys() - common.keys():
        found.append(Setup("--preset" if arguments.preset else "--set", tagger))
    if arguments.context == "document":
        tagger = clone(tagger).set_params(context="document")
        found.append(Setup("--context", tagger))
    vectors = list(map(WordVectors.load, arguments.vectors))
    vectors += map(WordVectors.from_hub, arguments.hub_vectors)
    if vectors:
        found.append(Setup("--vectors", clone(tagger).set_params(word_vectors=vectors)))
    if arguments.gazetteer:
        found.append(replace(found[-1], option="--gazetteer", gazetteer=_gazetteer(arguments)))
    if arguments.transformer:
        precision = fastest_precision(arguments) if arguments.unlabelled else arguments.precision
        feature = TransformerFeature(arguments.transformer, precision=precision or "float32")
        if tagger.context == "document":
            feature.set_params(context=_TRANSFORMER_CONTEXT)
        found.append(replace(found[-1], option="--transformer", transformer=feature))
    return found
