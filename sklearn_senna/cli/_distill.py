"""senna distill: train a fast tagger (the student) on a slow one's (the teacher's) answers."""

import os
import sys
from argparse import Namespace
from collections.abc import Iterable

from sklearn.base import BaseEstimator

from .. import (
    Analyzer,
    HubTagger,
    LLMTagger,
    TransformerFeature,
    default_student,
    distill,
    list_pretrained,
    save,
)
from .._utils.terminal import write
from .._utils.types import Document
from ._files import check_output, read_files
from ._interruption import interruptible
from ._models import configured, has_rules, hub_tagger, open_model, with_rules
from ._teaching import agreement_of, teaching_options, unlabelled_texts


def _language_model(arguments: Namespace) -> LLMTagger:
    if arguments.teacher or not arguments.type:
        raise ValueError("--llm needs at least one --type, and goes with no --teacher.")
    if arguments.output and not arguments.cache:  # so that paid answers are never lost
        arguments.cache = f"{arguments.output}.answers"
    types = {name: meaning for name, _, meaning in (t.partition("=") for t in arguments.type)}
    if listed := [name for name in types if "," in name]:
        raise ValueError(f"--type takes one type, and {listed[0]!r} has a comma. Repeat --type.")
    names = "base_url", "concurrency", "max_requests", "cache", "tokenizer"
    return LLMTagger(types, arguments.llm, **{name: vars(arguments)[name] for name in names})


def _model(arguments: Namespace) -> BaseEstimator | None:
    """Open the --teacher, or give None where rules alone teach."""
    if arguments.type or arguments.dry_run:
        raise ValueError("--type and --dry-run are for a language model; name it with --llm.")
    if (name := arguments.teacher) is None:
        if has_rules(arguments):
            return None
        raise ValueError("give a --teacher, an --llm, or rules with --terms or --pattern.")
    if not (os.path.exists(name) or name in list_pretrained() or "." in name or "/" in name):
        return hub_tagger(name, arguments)  # the Hub's oldest names have no owner
    teacher = open_model(name, arguments)
    for step in (teacher, *teacher.get_params().values()):
        if arguments.precision and isinstance(step, HubTagger | TransformerFeature):
            step.set_params(precision=arguments.precision)
    return teacher


def _show_plan(llm: LLMTagger, texts: Iterable[Document]) -> None:
    plan = llm.plan(text if isinstance(text, str) else " ".join(map(str, text)) for text in texts)
    for message in plan["messages"]:
        write("{role}: {content}\n\n".format_map(message))
    write("requests {requests:,}, prompt tokens about {prompt_tokens:,}\n".format_map(plan))


def run(arguments: Namespace) -> None:
    if not (arguments.output or arguments.dry_run):
        raise ValueError("name the file to write with --output.")
    check_output(arguments)
    texts = unlabelled_texts(arguments.files, arguments)
    llm = _language_model(arguments) if arguments.llm else None
    teacher = with_rules(llm or _model(arguments), arguments)
    X, y, may_overlap = None, None, arguments.overlap == "keep"
    if arguments.labelled:
        tokenizer = Analyzer(teacher).tokenizer
        data = read_files(arguments.labelled, arguments, kind="tags", tokenizer=tokenizer)
        X, y, may_overlap = data.X, data.y, may_overlap or data.kind == "spans"
        if llm:
            llm.fit(X, y)
    if llm and arguments.dry_run:
        _show_plan(llm, texts)
        return
    default = default_student(teacher, may_overlap)
    params = default.get_params(deep=False) | {"tokenizer": arguments.tokenizer}
    student = configured(type(default), arguments, params)
    options = teaching_options(arguments)
    with interruptible(arguments.output) as outcome:
        try:
            student = distill(teacher, texts, student=student, X=X, y=y, **options)
        finally:
            if llm and any(llm.usage_.values()):
                usage = (f"{name.replace('_', ' ')} {n:,}" for name, n in llm.usage_.items())
                print(f"senna distill: read the answers: {', '.join(usage)}", file=sys.stderr)
        save(student.set_params(verbose=False), outcome.output)
        write(f"{outcome.output}: epochs {student.n_iter_}, {agreement_of(student)}\n")
