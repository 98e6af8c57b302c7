"""Options that several subcommands share, and the parsers of their values."""

import argparse
import ast
import codecs
import os
from collections.abc import Callable
from typing import Any

KEY_VARIABLE = "SENNA_REDACTION_KEY"
READY = "a ready model, such as en_entities, multilingual_entities, en_upos or en_roles"
TEXT_FORMATS = ["lines", "paragraphs", "tokens", "jsonl", "csv", "tsv", "parquet"]
TOKEN_VARIABLE = "SENNA_TOKEN"
TOOLS = ["doccano", "label_studio", "prodigy"]
# A parser's ``add_argument``.
Add = Callable[..., argparse.Action]


class Once(argparse.Action):
    """Stores an option's value, and refuses a repeat, which would replace it in silence."""

    def __call__(
        self,
        parser: argparse.ArgumentParser,
        namespace: argparse.Namespace,
        values: object,
        option_string: str | None = None,
    ) -> None:
        if vars(namespace).get(mark := f"has_{self.dest}"):
            parser.error(f"give {option_string} once, and pipe the output into a second run")
        vars(namespace).update({self.dest: values, mark: True})


def literal(text: str) -> Any:
    """Read 3, None or (1, 2) as Python does, and anything else as text."""
    try:
        return ast.literal_eval({"true": "True", "false": "False"}.get(text, text))
    except (ValueError, SyntaxError):
        return text


def _setting(text: str) -> tuple[str, Any]:
    name, equals, value = text.partition("=")
    if not (name and equals):
        raise argparse.ArgumentTypeError(f"{text!r} is not of the form NAME=VALUE")
    return name, literal(value)


def encoding(name: str) -> str:
    try:
        "".encode(name)
        return codecs.lookup(name).name
    except LookupError:
        raise argparse.ArgumentTypeError(f"{name!r} is no text encoding") from None


def count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is no whole number above 0")
    return int(text)


def probability(text: str) -> float:
    if not (isinstance(value := literal(text), int | float) and 0 < value <= 1):
        raise argparse.ArgumentTypeError(f"{text!r} is no probability above 0 and at most 1")
    return float(value)


def no_key(text: str) -> None:
    """Refuse a secret key that is given as an argument."""
    raise argparse.ArgumentTypeError(
        f"others on this machine can see arguments; set {KEY_VARIABLE}, or give --key-file"
    )


def labelled_path(text: str) -> tuple[str, str]:
    """Split ``[LABEL=]FILE`` into the label, which may be empty, and the file."""
    label, _, path = ("", "", text) if os.path.exists(text) else text.rpartition("=")
    return label, path


def add_list(add: Add, flag: str, metavar: str, help: str) -> None:
    """Declare an option that may be repeated."""
    add(flag, action="append", default=[], metavar=metavar, help=help)


def add_pairs(add: Add, flag: str, help: str, metavar: str = "NAME=VALUE") -> None:
    add(flag, type=_setting, action="append", default=[], metavar=metavar, help=help)


def add_stream_options(add: Add) -> None:
    """Declare the input and the output of a subcommand that can stand in a pipe."""
    kinds = "text, JSON Lines, CSV, TSV or Parquet"
    add("files", nargs="*", metavar="FILE", help=f"{kinds}; by default standard input")
    add("-o", "--output", metavar="FILE", help="by default standard output")


def add_text_options(add: Add) -> None:
    add("--encoding", type=encoding, default="utf-8", help="of the input (default: utf-8)")
    add("--tokenizer", choices=["words", "whitespace", "characters"], help="splits raw text")


def add_error_option(add: Add) -> None:
    add("--on-error", choices=["raise", "skip"], help="skip leaves out and counts bad records")


def add_model_options(add: Add) -> None:
    add_list(add, "--trusted", "NAME", "a function in the model")
    add("--pickle", action="store_true", help="open joblib model files, which can run any code")


def add_corpus_options(command: argparse.ArgumentParser) -> None:
    add = command.add_argument_group("reading labelled files").add_argument
    formats = ["conll", "conllu", "csv", "props", "predicates", "annotations", "labelled_texts"]
    add("--input-format", choices=formats, help="by default told from each file")
    add(
        "--word",
        type=literal,
        metavar="COLUMN",
        help="the words' or texts' column: a name, or a place from 0",
    )
    add(
        "--tag",
        type=literal,
        metavar="COLUMN",
        help="the tags' column, such as xpos, misc:name or 2; or layers of nested spans, as 1,2",
    )
    add_pairs(add, "--column", "a further column to keep, such as pos=1", "NAME=COLUMN")
    add("--overlap", choices=["error", "longest", "keep"], help="what to do with overlapping spans")
    add("--empty", choices=["keep", "drop", "unlabelled"], help="and with texts that have no span")
    add_text_options(add)
    add_error_option(add)
    add_pairs(add, "--read", "any other argument of the reader, such as text_key=body")


def add_training_options(add: Add, estimator: str) -> None:
    add_pairs(add, "--set", f"a parameter of {estimator}, such as max_iter=20")
    add("--seed", type=int, default=0, help="the random_state (default: 0)")


def add_teaching_options(add: Add) -> None:
    add(
        "--text-format",
        choices=TEXT_FORMATS,
        help="of the unlabelled text, as senna tag's --input-format",
    )
    add("--text-field", default="text", help="its field or column (default: text)")
    add("--cache", metavar="FOLDER", help="keep the teacher's answers, to go on after a stop")
    add("--jobs", type=int, metavar="N", help="how many processes label the text")
    add_precision_option(add)


def add_precision_option(add: Add) -> None:
    add(
        "--precision",
        choices=["float32", "bfloat16", "int8"],
        help="of a transformer (a teacher's or tagger's default: int8 if that is installed)",
    )


def add_rule_options(command: argparse.ArgumentParser) -> None:
    add = command.add_argument_group("rules, alone or around the model").add_argument
    add_list(add, "--terms", "[LABEL=]FILE", "a term a line")
    add_list(
        add,
        "--pattern",
        "LABEL=EXPRESSION",
        "a regular expression; or a ready one: EMAIL, URL, PHONE, IP, CARD, IBAN, DATE, "
        "MONEY, PERCENT, MAC, COORDINATES, SECRET, or all",
    )
    add("--lowercase", action="store_true", help="terms match in any case")


def add_threshold_option(add: Add) -> None:
    add(
        "--threshold",
        type=probability,
        metavar="P",
        help="take every span of at least this probability; 0.1 misses fewer",
    )
