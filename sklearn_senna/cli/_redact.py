"""senna redact: hide names and personal details in files, or put them back."""

import json
import os
import sys
import warnings
from argparse import Namespace
from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from itertools import chain, takewhile
from pathlib import Path
from typing import Any

from .._utils.messages import counted
from .._utils.output import check_not_input, write_output
from .._utils.terminal import printable
from .._utils.text_files import check_writable, replace_file
from ..io import Record, RecordReader, read_records, write_records
from ..privacy import RedactionStream, Redactor, restore
from ._files import check_output
from ._models import has_rules, open_model, with_rules
from ._options import KEY_VARIABLE

_PLAIN_TEXT = ("lines", "paragraphs")


def _check(arguments: Namespace) -> None:
    """Refuse options that do not go together, and outputs that would destroy something."""
    check_output(arguments)
    if arguments.model == "none" and not has_rules(arguments):
        raise ValueError("with --model none, give rules with --terms or --pattern.")
    if arguments.restore and not (arguments.mapping and os.path.exists(arguments.mapping)):
        missing = f", and there is no {arguments.mapping}" if arguments.mapping else ""
        raise ValueError(f"--restore needs the file that was written with --mapping{missing}.")
    if arguments.mapping and (arguments.replacement is not None or arguments.format):
        raise ValueError("--mapping goes with neither --replacement nor --format; drop one.")
    output, secrets = arguments.output or "-", [arguments.mapping, arguments.key_file]
    check_not_input(output, filter(None, secrets))
    if arguments.mapping and not arguments.restore:
        check_writable(arguments.mapping)
        check_not_input(arguments.mapping, arguments.files or ["-"])
        if Path(output).resolve() == Path(arguments.mapping).resolve():
            raise ValueError("the output and --mapping are one file; choose another.")


def _key(arguments: Namespace) -> bytes | None:
    if arguments.key_file:
        return Path(arguments.key_file).read_bytes().rstrip(b"\r\n")
    key = os.fsencode(os.environ.get(KEY_VARIABLE, ""))
    if not key and "{hash" in (arguments.replacement or ""):
        raise ValueError(f"{{hash}} needs a secret key. Set {KEY_VARIABLE}, or give --key-file.")
    return key


def _redactor(arguments: Namespace) -> Redactor:
    tagger, rules = None, with_rules(None, arguments) if has_rules(arguments) else None
    if arguments.model == "none":
        tagger, rules = rules, None
    elif arguments.model:
        tagger = open_model(arguments.model, arguments)
    return Redactor(
        tagger,
        labels=[label.strip() for given in arguments.labels for label in given.split(",")] or None,
        keep=arguments.keep,
        replacement="[{label}]" if arguments.replacement is None else arguments.replacement,
        key=_key(arguments),
        threshold=arguments.threshold,
        fields=arguments.fields,
        patterns=not arguments.no_patterns,
        rules=rules,
    )


def _read_mapping(path: str) -> dict[str, Any]:
    """Read the file of --mapping, which records what each placeholder stands for."""
    try:
        return json.loads(Path(path).read_bytes() or "{}") if os.path.exists(path) else {}
    except ValueError:
        raise ValueError(f"{path} is no mapping that senna redact wrote; name another.") from None


def _write_mapping(path: str, mapping: dict[str, Any] | None) -> None:
    """Write a file that only its owner can read, from its first byte on."""
    if os.path.exists(path):
        os.chmod(path, 0o600)
    usual = os.umask(0o077)
    try:
        replace_file(path, json.dumps(mapping, indent=0).encode(), may_compress=False)
    finally:
        os.umask(usual)


def _reader(paths: list[str], arguments: Namespace, **options: Any) -> RecordReader:
    return read_records(
        paths, format=arguments.input_format, encoding=arguments.encoding, **options
    )


def _contents(records: list[Record]) -> list[Any]:
    """Give what is redacted of each record: a plain text, or a dict of its fields."""
    return [record.text if record.format in _PLAIN_TEXT else dict(record) for record in records]


def _with_contents(records: list[Record], contents: list[Any]) -> list[Record]:
    def filled(record: Record, content: Any) -> Record:
        if record.format == "jsonl":
            return record.replaced(content)
        values = [content] if record.format in _PLAIN_TEXT else content.values()
        return record.replaced(dict(zip(record, values, strict=True)))

    return list(map(filled, records, contents))


def _read_ahead(path: str, stream: RedactionStream, arguments: Namespace) -> None:
    """Find a text file's names in a first pass, so that earlier mentions are hidden too."""
    # Whatever is wrong with the file is reported when it is read again.
    with warnings.catch_warnings(action="ignore"), suppress(ValueError):
        batches = _reader([path], arguments, on_error=arguments.on_error or "raise").batches()
        plain = takewhile(lambda batch: batch[0].format in _PLAIN_TEXT, batches)
        stream.read_ahead(map(_contents, plain), path, arguments.jobs)


def _searched(
    reader: RecordReader, stream: RedactionStream, arguments: Namespace
) -> Iterator[tuple[list[Record], list[Any]]]:
    """Give each batch of records with its findings: what is to be hidden in each."""

    def search(records: list[Record]) -> list[Any]:
        is_plain = records[0].format in _PLAIN_TEXT
        if is_plain and set(arguments.fields or ()) - {"text"}:
            raise ValueError(
                "this is plain text, with no fields. For a table, give --input-format."
            )
        document = records[0].place.source if is_plain else None
        return [(records, stream.search(_contents(records), document))]

    with stream.workers(arguments.jobs):
        for path in filter(os.path.isfile, reader.paths):
            _read_ahead(path, stream, arguments)
        yield from chain.from_iterable(reader.map(search, arguments.jobs))


def _redacted(
    reader: RecordReader, stream: RedactionStream, first_row: list[str], arguments: Namespace
) -> Generator[list[Record], None, None]:
    """Give each batch redacted, and keep in ``first_row`` the headings of its table."""
    try:
        for records, findings in _searched(reader, stream, arguments):
            first_row[:] = records[0]
            yield _with_contents(records, stream.hide(findings))
    finally:  # before a file of placeholders appears, and also after an error
        if arguments.mapping:
            _write_mapping(arguments.mapping, stream.mapping)


def run(arguments: Namespace) -> None:
    """Redact, pseudonymise or restore the files, or show what would be hidden."""
    _check(arguments)
    paths, output = arguments.files or ["-"], arguments.output or "-"
    mapping = _read_mapping(arguments.mapping) if arguments.mapping else None
    has_bar = "-" not in paths and bool(arguments.output or not sys.stdout.isatty())
    reader = _reader(paths, arguments, on_error=arguments.on_error or "raise", verbose=has_bar)
    if arguments.restore and mapping is not None:
        restored = reader.map(
            lambda batch: _with_contents(batch, restore(_contents(batch), mapping))
        )
        write_records(output, restored, like=reader, heading=lambda text: restore(text, mapping))
        return
    stream = _redactor(arguments).stream(mapping)
    if arguments.format == "html":
        batches = (findings for _, findings in _searched(reader, stream, arguments))
        write_output(output, stream.review(batches))
    else:
        # In Parquet a hidden number becomes null, from which nothing could be restored.
        misfit = "null" if mapping is None else "raise"
        first_row: list[str] = []

        def heading(text: str) -> str:
            return stream.heading(text, first_row)

        with closing(_redacted(reader, stream, first_row, arguments)) as redacted:
            write_records(output, redacted, like=reader, heading=heading, on_misfit=misfit)
    counts = ", ".join(f"{count:,} {label}" for label, count in stream.counts.most_common())
    outcome = f"{'would hide' if arguments.format else 'hid'} {counts or 'nothing'}"
    summary = f"senna redact: read {counted(stream.n_records, 'record')}, and {outcome}"
    print(printable(summary), file=sys.stderr)
