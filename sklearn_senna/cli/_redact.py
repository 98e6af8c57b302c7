"""senna redact"""

import codecs
import sys
import warnings
from argparse import Namespace
from collections.abc import Iterator

from .._utils.progress import progress_of
from .._utils.text_files import replace_file
from ..io._bad_records import BadRecords
from ..privacy._redaction import Redactor, personal_patterns
from ._corpora import check_output
from ._models import has_rules, open_model, with_rules
from ._records import Text
from ._terminal import write
from ._texts import answers_in_order, read_batches, total_bytes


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


def _redacted(arguments: Namespace, redactor: Redactor, bad: BadRecords) -> Iterator[str]:
    def answer(texts: list[Text]) -> list[str]:
        pairs = zip(texts, redactor([text.text for text in texts], 0), strict=True)
        return [text.before + text.quote(new) + text.after for text, new in pairs]

    paths, kind = arguments.files or ["-"], arguments.input_format
    has_bar = "-" not in paths and (arguments.output or not sys.stdout.isatty())
    with progress_of("redacting", total_bytes(paths), has_bar) as advance:
        last = "\n"
        for path in paths:
            if last[-1] not in "\r\n":  # or two files' lines would run together
                yield (last := "\n")
            batches = read_batches(
                path, kind, arguments.encoding, arguments.text_key, advance, bad, is_verbatim=True
            )
            for lines in answers_in_order(batches, answer, bad, arguments.jobs):
                if text := "".join(lines):
                    yield (last := text)


def run(arguments: Namespace) -> None:
    if arguments.output:
        check_output(arguments)
    bad = BadRecords(arguments.on_error or "raise", "text")
    parts = _redacted(arguments, _redactor(arguments), bad)
    if arguments.output:
        replace_file(arguments.output, codecs.iterencode(parts, arguments.encoding))
    elif sys.stdout.isatty():
        for part in parts:
            write(part)
    else:
        for data in codecs.iterencode(parts, arguments.encoding):
            sys.stdout.buffer.write(data)
            sys.stdout.buffer.flush()
    bad.warn()
