"""senna evaluate"""

import json
from argparse import Namespace

from .._types import State
from ..inspection._errors import sorted_errors
from ..metrics import span_classification_report, unscored_labels
from ..tagging._corpus import Corpus
from ._corpora import read_corpus
from ._models import open_layers
from ._terminal import write


def run(arguments: Namespace) -> None:
    layers = {layer.name: layer for layer in open_layers(arguments.model, arguments)}
    if len(layers) == 1 and arguments.task and arguments.task not in layers:
        raise ValueError(f"{arguments.model} has only one task; drop --task.")
    if not (layer := layers.get(arguments.task) if len(layers) > 1 else layers.popitem()[1]):
        raise ValueError(f"{arguments.model} has several tasks; give --task one of {list(layers)}.")
    tokenizer = arguments.tokenizer or layer.stages.tokenizer
    props_as = "predicates" if layer.finds_predicates else None
    X, y, _ = read_corpus(arguments.files, arguments, tokenizer, props_as)
    tagger, X, distinct = (
        layer.tagger,
        list(layer.stages.with_features(X)),
        {tag for tags in y for tag in tags},
    )
    known = {tag[2:] for tag in distinct if tag} & layer.labels or distinct & set(tagger.classes_)
    if not known - {"O"} and distinct - {"O", None}:
        raise ValueError(
            f"the model has none of these tags, such as {min(distinct - {'O', None})!r}; its own "
            f"are like {str(tagger.classes_[0])!r}. Give the labels the model's names, or choose "
            "another column with --tag."
        )
    metric, is_json = "f1" if layer.labels else "accuracy", arguments.format == "json"
    predicted = tagger.predict(X).tolist()
    score = Corpus.checked(X, y, None, None, "").score_of(
        predicted, tagger._fitted_runtime().tagset
    )
    results: State = {metric: score, "sentences": len(X), "tokens": sum(map(len, X))}
    lines = [f"{metric} {results[metric]:.4f} on {len(X):,} sentences"]
    if layer.labels and None not in distinct:
        options: State = {
            "ignore_labels": unscored_labels(X),
            "zero_division": 0,
            "output_dict": is_json,
        }
        results["labels"] = span_classification_report(y, predicted, digits=4, **options)
        lines.append(str(results["labels"]).rstrip())
    if arguments.errors:
        results["errors"] = (errors := sorted_errors(tagger, X, y, predicted)).counts
        lines.append(repr(errors))
    write((json.dumps(results) if is_json else "\n\n".join(lines)) + "\n")
