"""senna train"""

import reprlib
from argparse import Namespace

from sklearn.pipeline import make_pipeline

from .. import SennaTagger, TransformerFeature, WordVectors, presets, save
from .._messages import brief
from .._tag_spelling import tag_counts
from ..tags import detect_scheme
from ._corpora import check_output, read_corpus
from ._interruption import interruptible
from ._models import configured
from ._terminal import write


def run(arguments: Namespace) -> None:
    check_output(arguments)
    preset = getattr(presets, arguments.preset.upper()) if arguments.preset else {}
    model = tagger = configured(SennaTagger, arguments, preset | {"tokenizer": arguments.tokenizer})
    X, y, groups = read_corpus(arguments.files, arguments, tagger.tokenizer)
    if len(counts := tag_counts(y)) == 1 and not detect_scheme(y):
        raise ValueError(
            f"every tag is {brief(*counts)}, so there is nothing to learn. Choose the tags' column "
            "with --tag, or label some spans."
        )
    X_val = y_val = None
    if arguments.dev:
        X_val, y_val, _ = read_corpus([arguments.dev], arguments, tagger.tokenizer)
    tables = (
        map(WordVectors.load, arguments.vectors),
        map(WordVectors.from_hub, arguments.hub_vectors),
    )
    if vectors := [*tables[0], *tables[1]]:
        tagger.set_params(word_vectors=vectors)
    if arguments.transformer:
        model = make_pipeline(feature := TransformerFeature(arguments.transformer), tagger)
        X, X_val = feature.fit_transform(X), X_val and feature.transform(X_val)
    with interruptible(arguments.output) as outcome:
        tagger.fit(X, y, groups=groups, X_val=X_val, y_val=y_val).set_params(verbose=False)
        save(model, outcome.output)
        tags = reprlib.repr(tagger.classes_.tolist())
        line = f"{outcome.output}: sentences {len(X):,}, epochs {tagger.n_iter_}, tags {tags}"
        if tagger.best_validation_score_ is not None:
            line += f", validation score {tagger.best_validation_score_:.4f}"
        write(line + "\n")
