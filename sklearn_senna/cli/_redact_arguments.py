"""The options of senna redact."""

import argparse

from ._options import (
    Once,
    add_error_option,
    add_model_options,
    add_rule_options,
    encoding,
    probability,
)

KEY_VARIABLE = "SENNA_REDACTION_KEY"


def _no_key(text: str) -> None:
    raise argparse.ArgumentTypeError(
        f"others on this machine can see arguments; set {KEY_VARIABLE}, or give --key-file"
    )


def declare(command: argparse.ArgumentParser) -> None:
    """Give the subcommand its options."""
    add = command.add_argument
    add(
        "files",
        nargs="*",
        metavar="FILE",
        help="text, JSON Lines, CSV, TSV or Parquet; by default standard input",
    )
    add("-o", "--output", metavar="FILE", help="by default standard output")
    add("-f", "--format", choices=["html"], help="write a page for review, which hides nothing")
    add(
        "--input-format",
        choices=["lines", "paragraphs", "jsonl", "csv", "tsv", "parquet"],
        help="by default told from each file's name and first lines",
    )
    add("--encoding", type=encoding, default="utf-8", help="of input and output (default: utf-8)")
    add("--jobs", type=int, metavar="N", help="how many cores work; -1 is all")
    add_error_option(add)

    add = command.add_argument_group("what to hide").add_argument
    add(
        *("--field", "--text-key"),
        dest="fields",
        action="append",
        metavar="NAME",
        help="redact only this field or column; repeat it for more (default: all)",
    )
    add("--labels", action="append", default=[], help="which kinds, as PER,EMAIL (default: all)")
    add(
        "--keep", action="append", default=[], metavar="TEXT", help="a word or phrase never to hide"
    )
    add("--threshold", type=probability, metavar="P", help="a higher probability hides less")
    add(
        *("-m", "--model"),
        action=Once,
        help="a model file, a ready model's name, or none (default: personal_details)",
    )
    add("--no-patterns", action="store_true", help="turn off the ready patterns and keys' clues")
    add_model_options(add)
    add_rule_options(command)

    add = command.add_argument_group("what to put in its place").add_argument
    add(
        "--replacement",
        help=f"text with {{label}}, or {{hash}} keyed by ${KEY_VARIABLE} (default: [{{label}}])",
    )
    add("--key", type=_no_key, help=argparse.SUPPRESS)
    add("--key-file", metavar="FILE", help="read the key from a file instead")
    add(
        "--mapping",
        metavar="FILE",
        help="pseudonymise, as [PER_1], and keep the originals in this JSON file or add to it",
    )
    add("--restore", action="store_true", help="put the originals of --mapping back")
