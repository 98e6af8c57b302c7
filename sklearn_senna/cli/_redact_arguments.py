"""The options of senna redact."""

import argparse

from ._options import (
    Once,
    add_raw_text_options,
    add_rule_options,
    encoding,
)


def declare(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add(
        "files",
        nargs="*",
        metavar="FILE",
        help="text, JSON Lines or CSV; by default standard input",
    )
    add("-o", "--output", metavar="FILE", help="by default standard output")
    add(
        *("-m", "--model"),
        action=Once,
        help="a model file, a ready model's name, or none (default: en_entities, with patterns for "
        "email addresses, URLs, phone numbers, IP addresses, card numbers and IBANs)",
    )
    add("--labels", action="append", default=[], help="which kinds, as PER,EMAIL (default: all)")
    add(
        "--replacement",
        default="[{label}]",
        help="what stands in a span's place (default: [{label}])",
    )
    add(
        "--input-format",
        choices=["lines", "paragraphs", "jsonl", "csv"],
        help="what one text is, throughout which a name is redacted (default: told from the file's "
        "name and its first line)",
    )
    add("--encoding", type=encoding, default="utf-8", help="of input and output (default: utf-8)")
    add_raw_text_options(add, Once)
    add_rule_options(command)
