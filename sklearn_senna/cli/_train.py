"""senna train"""

import reprlib
import warnings
from argparse import Namespace
from contextlib import nullcontext

from .. import SennaTagger, SpanTagger, save
from .._estimators.composition import steps_and_tagger
from .._utils.messages import brief, warn
from ..exceptions import InputWarning
from ..tags import detect_scheme
from ..tags._span_lists import holds_spans
from ..tags._spelling import tag_counts
from ._classes import LabelledTexts, read_either, train_classifier
from ._corpora import check_output, read_corpus
from ._gains import report_gains
from ._interruption import interruptible, unfinished_is_fatal
from ._models import notes_of
from ._setups import setups
from ._teaching import agreement_of, taught, unlabelled_texts
from ._terminal import write


def run(arguments: Namespace) -> None:
    check_output(arguments)
    texts = unlabelled_texts(arguments.unlabelled, arguments)
    tokenizer = dict(arguments.set).get("tokenizer", arguments.tokenizer)
    if isinstance(data := read_either(arguments), LabelledTexts):
        train_classifier(data, arguments)
        return
    X, y, groups = data[:3]
    has_span_lists = holds_spans(y) or not any(y)
    *_, setup = steps = setups(arguments, SpanTagger if has_span_lists else SennaTagger)
    if not has_span_lists and len(counts := tag_counts(y)) == 1 and not detect_scheme(y):
        raise ValueError(
            f"every tag is {brief(*counts)}, so there is nothing to learn. Choose the tags' column "
            "with --tag, or label some spans."
        )
    validation = None
    if arguments.dev:
        validation = read_corpus([arguments.dev], arguments, tokenizer)[:2]
    if arguments.unlabelled and not (setup.transformer or setup.tagger.word_vectors):
        warn(InputWarning("a model learns little from its own labels.", "Add --transformer."))
    if arguments.cv is not None:
        with warnings.catch_warnings(action="ignore", category=InputWarning), unfinished_is_fatal():
            report_gains(
                steps, setup.tagger._corpus_type.checked(X, y, None, groups, "word"), arguments
            )
    with interruptible(arguments.output) as outcome:
        with unfinished_is_fatal() if arguments.unlabelled else nullcontext():
            model = setup.fitted(X, y, groups, validation)
        notes, score = [], steps_and_tagger(model)[1].best_validation_score_
        if arguments.unlabelled:
            model = taught(model, setup.student(model, arguments.context), texts, (X, y), arguments)
            notes.append(agreement_of(model))
            score = None if validation is None else model.score(*validation)
        tagger = steps_and_tagger(model)[1].set_params(verbose=False)
        save(model, outcome.output, notes_of(arguments))
        if score is not None:
            notes.append(f"validation score {score:.4f}")
        tags = reprlib.repr(tagger.classes_.tolist())
        facts = [f"sentences {len(X):,}", f"epochs {tagger.n_iter_}", f"tags {tags}", *notes]
        write(f"{outcome.output}: {', '.join(facts)}\n")
