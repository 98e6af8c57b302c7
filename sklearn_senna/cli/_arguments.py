"""The command's options. Nothing here imports the library, so help comes at once."""

import argparse
from typing import Any, NoReturn

from .. import __version__
from .._utils.terminal import printable
from ._options import (
    KEY_VARIABLE,
    READY,
    TEXT_FORMATS,
    TOKEN_VARIABLE,
    TOOLS,
    Once,
    add_corpus_options,
    add_error_option,
    add_list,
    add_model_options,
    add_pairs,
    add_precision_option,
    add_rule_options,
    add_stream_options,
    add_teaching_options,
    add_text_options,
    add_threshold_option,
    add_training_options,
    count,
    encoding,
    no_key,
    probability,
)

_LABELLED = "labelled files, or a folder of brat's"


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        # An abbreviation would break when a later release adds an option.
        super().__init__(allow_abbrev=False, **options)

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: error: {printable(message)}; see {self.prog} --help\n")


def _tag(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add_stream_options(add)
    add(
        *("-m", "--model"),
        action="append",
        help=f"a model file, a Hub model's OWNER/NAME, or {READY}; may be repeated (default: "
        "English parts of speech, chunks and roles)",
    )
    add(
        *("-f", "--format"),
        choices=["table", "conll", "jsonl", "csv", "parquet", "html", *TOOLS],
        help="by default what the output's name says, or jsonl for records and table for plain "
        "text; the last three are tasks for a labelling tool",
    )
    add(
        "--input-format",
        choices=TEXT_FORMATS,
        help="a text a line; texts between blank lines; a sentence a line, split at spaces; a JSON "
        "object a line; a table; or Parquet (default: told from the file's name and first lines)",
    )
    add("--no-tokens", action="store_true", help="jsonl and parquet give only the spans")
    add("--least-sure", type=count, metavar="N", help="only the N records to label next")
    add("--sample", type=count, metavar="N", help="only N records, drawn at random")
    add("--seed", type=int, default=0, help="of that draw (default: 0)")
    add("--label-config", action="store_true", help="print Label Studio's setup for these labels")
    add(
        "--overlap",
        choices=["likeliest", "keep"],
        default="likeliest",
        help="of spans that overlap, as under a --threshold, keep the likeliest (default) or all",
    )
    add_precision_option(add)
    add("--prefix", default="", help="goes before the names of the fields that are added")
    add("--label-key", default="label", help="doccano's key or Label Studio's control for labels")
    add_text_options(add)
    add("--text-key", default="text", help="the text's field or column (default: text)")
    add("--jobs", type=int, metavar="N", help="how many threads work; -1 is one a core")
    add_threshold_option(add)
    add_error_option(add)
    add_model_options(add)
    add_rule_options(command)


def _redact(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add_stream_options(add)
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
    add_list(add, "--keep", "TEXT", "a word or phrase never to hide")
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
    add("--key", type=no_key, help=argparse.SUPPRESS)
    add("--key-file", metavar="FILE", help="read the key from a file instead")
    add(
        "--mapping",
        metavar="FILE",
        help="pseudonymise, as [PER_1], and keep the originals in this JSON file or add to it",
    )
    add("--restore", action="store_true", help="put the originals of --mapping back")


def _serve(command: argparse.ArgumentParser) -> None:
    command.epilog = f"If {TOKEN_VARIABLE} is set, a request with texts needs it as a bearer token."
    add = command.add_argument
    add(
        *("-m", "--model"),
        action=Once,
        help=f"a model file, a Hub model's OWNER/NAME, or {READY} (default: en_entities)",
    )
    add("--host", default="127.0.0.1", help="0.0.0.0 lets other machines in (default: 127.0.0.1)")
    add("--port", type=int, default=8000, help="0 takes a free one (default: 8000)")
    add("--workers", type=count, default=1, metavar="N", help="how many processes (default: 1)")
    add("--max-bytes", type=count, default=10**6, metavar="N", help="of a body (default: 1000000)")
    add("--encoding", type=encoding, default="utf-8", help="of --terms (default: utf-8)")
    add_precision_option(add)
    add_threshold_option(add)
    add_model_options(add)
    add_rule_options(command)


def _info(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("files", nargs="+", metavar="MODEL", help=f"a model file, or {READY}")
    add("-f", "--format", choices=["table", "json"], default="table")


def _check(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("files", nargs="+", metavar="FILE", help=_LABELLED)
    add("-n", "--show", type=count, default=20, metavar="N", help="how many (default: 20)")
    add("--cv", type=int, default=5, metavar="FOLDS", help="how many models to fit (default: 5)")
    add("-f", "--format", choices=["table", "jsonl"], default="table")
    add_training_options(add, "the models")
    add_corpus_options(command)


def _train(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("files", nargs="+", metavar="FILE", help=_LABELLED)
    add("-o", "--output", required=True, metavar="MODEL", help="the file to write")
    add_pairs(add, "--metadata", "a note to keep in the file, which senna info shows")
    add("--dev", metavar="FILE", help="score each epoch on this, and keep the best")
    add("--preset", choices=["accurate", "collobert_window", "collobert_sentence"])
    add_list(add, "--vectors", "FILE", "pretrained word vectors")
    add_list(add, "--hub-vectors", "NAME", "a Hub model's table")
    add(
        "--context",
        choices=["sentence", "document"],
        help="document lets a word draw on its other uses in the file's documents",
    )
    add("--transformer", metavar="NAME", help="a frozen Hub model to read each sentence with")
    add_list(add, "--gazetteer", "[LABEL=]FILE", "a list of names, one a line")
    add_list(
        add,
        "--unlabelled",
        "TEXT",
        "a file or folder of text, which the model labels for a fast one to learn from",
    )
    add(
        "--cv",
        nargs="?",
        const=5,
        type=int,
        metavar="FOLDS",
        help="first show by cross-validation what each option gains (default: 5 folds)",
    )
    add_teaching_options(add)
    add_training_options(add, "the tagger, and of its student with --unlabelled")
    add_corpus_options(command)


def _distill(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("files", nargs="+", metavar="TEXT", help="files or folders of text, a text a line")
    add("--teacher", metavar="MODEL", help="a model file or a Hub model's name; or give only rules")
    add("-o", "--output", metavar="MODEL", help="the file to write")
    add_list(add, "--labelled", "FILE", "true tags to learn too")
    add_teaching_options(add)
    add_training_options(add, "the student")
    add_rule_options(command)
    add_model_options(add)
    add_corpus_options(command)

    add = command.add_argument_group("a language model as the teacher").add_argument
    add("--llm", metavar="MODEL", help="its name; answers are kept in OUTPUT.answers, or --cache")
    add_list(add, "--type", "NAME[=DESCRIPTION]", "a label to find; may be repeated")
    add("--base-url", metavar="URL", help="its server's address (default: $OPENAI_BASE_URL)")
    add("--max-requests", type=int, metavar="N", help="stop after so many")
    add("--concurrency", type=count, default=8, metavar="N", help="requests at once (default: 8)")
    add("--dry-run", action="store_true", help="show the prompt and its cost, and send nothing")


def _evaluate(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("files", nargs="+", metavar="FILE", help=_LABELLED)
    add(
        "-m",
        "--model",
        action="append",
        required=True,
        help=f"a model file, or {READY}; may be repeated",
    )
    add("--task", help="which task of a multi-task model")
    add("-f", "--format", choices=["table", "json"], default="table")
    add("--errors", action="store_true", help="also count the errors by kind, and list some")
    add("--show", type=count, default=20, metavar="N", help="how many to list (default: 20)")
    add(
        "--gold-tokens",
        action="store_true",
        help="split an export's texts with the help of its spans, which raw text will not have",
    )
    add_threshold_option(add)
    add_model_options(add)
    add_corpus_options(command)


def _pretrain(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("files", nargs="+", metavar="FILE", help="plain text, a sentence a line, or a folder of it")
    add("-o", "--output", required=True, metavar="VECTORS", help="word2vec text, or .bin")
    add_training_options(add, "RankingLanguageModel")
    add_text_options(add)


def _convert(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("files", nargs="+", metavar="FILE", help=_LABELLED)
    add("-o", "--output", metavar="FILE", help="by default standard output")
    add(
        *("-f", "--format"),
        choices=["conll", "jsonl", "props", *TOOLS],
        help="by default jsonl for an output named so, props for semantic roles, else conll",
    )
    schemes = ["IOB1", "IOB2", "IOBES", "BILOU", "BMES"]
    add("--scheme", type=str.upper, choices=schemes, help="rewrite span tags in this scheme")
    add_corpus_options(command)


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="senna",
        description="Tag text, and train taggers of your own.",
        epilog="Try: echo 'Maria Lopez flew to Oslo.' | senna tag -m en_entities",
    )
    parser.add_argument("--version", action="version", version=f"senna {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, declare, purpose in [
        ("tag", _tag, "tag raw text"),
        ("redact", _redact, "hide names and personal details"),
        ("serve", _serve, "find entities, redact and classify over HTTP"),
        ("train", _train, "train a tagger or a classifier on labelled files"),
        ("distill", _distill, "train a fast tagger on a slow one's answers"),
        ("evaluate", _evaluate, "score models on labelled files, and compare them"),
        ("check", _check, "list the labels that are likely to be mistakes"),
        ("info", _info, "say what a model file holds"),
        ("pretrain", _pretrain, "learn word vectors from plain text"),
        ("convert", _convert, "change a labelled file's format or tag scheme"),
    ]:
        declare(commands.add_parser(name, help=purpose, description=f"{purpose.capitalize()}."))
    return parser
