"""senna distill"""

import os
from argparse import Namespace

from sklearn.base import BaseEstimator

from .. import HubTagger, TransformerFeature, save
from .._estimators.composition import fitted_tagger, parts_of
from .._finding import finder_of
from .._saving.ready import NAMES
from .._utils.types import Labels, Sentences
from ..distillation._student import default_student
from ..tags._span_lists import holds_spans
from ._corpora import check_output, read_corpus
from ._interruption import interruptible
from ._models import configured, has_rules, open_model, with_rules
from ._teaching import agreement_of, taught, teachers_precision, unlabelled_texts
from ._terminal import write


def _model(arguments: Namespace) -> BaseEstimator | None:
    if (name := arguments.teacher) is None:
        if has_rules(arguments):
            return None
        raise ValueError("give a --teacher, or rules with --terms or --pattern.")
    is_like_file = name.endswith((".skops", ".joblib")) or ("." in name and "/" not in name)
    if os.path.isdir(name) or not (name in NAMES or os.path.isfile(name) or is_like_file):
        return HubTagger(name, precision=teachers_precision(arguments))
    teacher = open_model(name, arguments)
    fitted_tagger(teacher, name)
    for step in parts_of(teacher):
        if arguments.precision and isinstance(step, HubTagger | TransformerFeature):
            step.set_params(precision=arguments.precision)
    return teacher


def run(arguments: Namespace) -> None:
    check_output(arguments)
    texts = unlabelled_texts(arguments.files, arguments)
    teacher = with_rules(_model(arguments), arguments)
    fitted_tagger(teacher, arguments.teacher)
    labelled: tuple[Sentences, Labels] | tuple[None, None] = None, None
    if arguments.labelled:
        tokenizer = dict(arguments.set).get("tokenizer", arguments.tokenizer)
        tokenizer = tokenizer or finder_of(teacher, allows_plain=True).tokenizer
        labelled = read_corpus(arguments.labelled, arguments, tokenizer)[:2]
    default = default_student(
        teacher, arguments.overlap == "keep" or holds_spans(labelled[1] or ())
    )
    params = default.get_params(deep=False) | {"tokenizer": arguments.tokenizer}
    student = configured(type(default), arguments, params)
    with interruptible(arguments.output) as outcome:
        student = taught(teacher, student, texts, labelled, arguments).set_params(verbose=False)
        save(student, outcome.output)
        write(f"{outcome.output}: epochs {student.n_iter_}, {agreement_of(student)}\n")
