"""senna redact"""

import sys
import warnings
from argparse import Namespace

from ..io import Record, read_records, write_records
from ..privacy._redaction import Redactor, personal_patterns
from ._corpora import check_output
from ._models import has_rules, open_model, with_rules


def _redactor(arguments: Namespace) -> Redactor:
    if arguments.model == "none" and not has_rules(arguments):
        raise ValueError("with --model none, give rules with --terms or --pattern.")
    if arguments.model:
        model = None if arguments.model == "none" else open_model(arguments.model, arguments)
        tagger = with_rules(model, arguments)
    else:
        tagger = with_rules(open_model("en_entities", arguments), arguments, personal_patterns())
    labels = [label.strip() for given in arguments.labels for label in given.split(",")]
    redactor = Redactor(tagger, labels or None, arguments.replacement, arguments.threshold)
    has_chosen = labels or arguments.pattern or arguments.model == "none"
    if not has_chosen and "EMAIL" not in (redactor.finder.labels or ()):
        warnings.warn(
            "with --model, only its own spans are hidden. Add --pattern EMAIL --pattern PHONE and "
            "so on, or name the --labels that you mean.",
            stacklevel=1,
        )
    return redactor


def run(arguments: Namespace) -> None:
    check_output(arguments)
    paths, redactor = arguments.files or ["-"], _redactor(arguments)
    reader = read_records(
        paths,
        format=arguments.input_format,
        text_key=arguments.text_key,
        encoding=arguments.encoding,
        on_error=arguments.on_error or "raise",
        verbose="-" not in paths and bool(arguments.output or not sys.stdout.isatty()),
    )

    def hide(records: list[Record]) -> list[Record]:
        pairs = zip(records, redactor([record.text for record in records], 0), strict=True)
        return [record | {record.text_key: text} for record, text in pairs]

    write_records(
        arguments.output or "-",
        reader.map(hide, arguments.jobs),
        like=reader,
        heading=lambda text: next(iter(redactor([text], 0))),
    )
