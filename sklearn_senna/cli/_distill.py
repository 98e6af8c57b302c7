"""senna distill: train a fast tagger on a slow one's answers."""

import os
from argparse import Namespace
from typing import Any

from sklearn.base import BaseEstimator

from .. import Analyzer, HubTagger, TransformerFeature, default_student, list_pretrained, save
from .._utils.terminal import write
from ._files import check_output, read_files
from ._interruption import interruptible
from ._models import configured, has_rules, hub_tagger, open_model, with_rules
from ._teaching import agreement_of, taught, unlabelled_texts


def _model(arguments: Namespace) -> BaseEstimator | None:
    if (name := arguments.teacher) is None:
        if has_rules(arguments):
            return None
        raise ValueError("give a --teacher, or rules with --terms or --pattern.")
    if not (os.path.exists(name) or name in list_pretrained() or "." in name or "/" in name):
        return hub_tagger(name, arguments)  # the Hub's oldest names have no owner
    teacher = open_model(name, arguments)
    for step in (teacher, *teacher.get_params().values()):
        if arguments.precision and isinstance(step, HubTagger | TransformerFeature):
            step.set_params(precision=arguments.precision)
    return teacher


def run(arguments: Namespace) -> None:
    check_output(arguments)
    texts = unlabelled_texts(arguments.files, arguments)
    teacher = with_rules(_model(arguments), arguments)
    labelled: tuple[Any, Any] = None, None
    may_overlap = arguments.overlap == "keep"
    if arguments.labelled:
        tokenizer = Analyzer(teacher).tokenizer
        data = read_files(arguments.labelled, arguments, kind="tags", tokenizer=tokenizer)
        labelled, may_overlap = (data.X, data.y), may_overlap or data.kind == "spans"
    default = default_student(teacher, may_overlap)
    params = default.get_params(deep=False) | {"tokenizer": arguments.tokenizer}
    student = configured(type(default), arguments, params)
    with interruptible(arguments.output) as outcome:
        student = taught(teacher, student, texts, labelled, arguments).set_params(verbose=False)
        save(student, outcome.output)
        write(f"{outcome.output}: epochs {student.n_iter_}, {agreement_of(student)}\n")
