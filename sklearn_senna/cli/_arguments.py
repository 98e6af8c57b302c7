"""The command's options. Nothing here imports the library, so help comes at once."""

import argparse
import ast
import codecs
from collections.abc import Callable
from typing import Any, NoReturn

from .. import __version__
from ._terminal import printable

_READY = "en_upos, en_xpos, en_chunks, en_predicates or en_roles"
_TEXT_FORMATS = ["lines", "paragraphs", "tokens", "jsonl"]
# A parser's ``add_argument``.
_Add = Callable[..., argparse.Action]


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        # An abbreviation would break when a later release adds an option.
        super().__init__(allow_abbrev=False, **options)

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: error: {printable(message)}; see {self.prog} --help\n")


def _value(text: str) -> Any:
    """Read 3, None or (1, 2) as Python does, and anything else as text."""
    try:
        return ast.literal_eval({"true": "True", "false": "False"}.get(text, text))
    except (ValueError, SyntaxError):
        return text


def _setting(text: str) -> tuple[str, Any]:
    name, equals, value = text.partition("=")
    if not (name and equals):
        raise argparse.ArgumentTypeError(f"{text!r} is not of the form NAME=VALUE")
    return name, _value(value)


def _encoding(name: str) -> str:
    try:
        "".encode(name)
        return codecs.lookup(name).name
    except LookupError:
        raise argparse.ArgumentTypeError(f"{name!r} is no text encoding") from None


def _pairs(add: _Add, flag: str, help: str, metavar: str = "NAME=VALUE") -> None:
    add(flag, type=_setting, action="append", default=[], metavar=metavar, help=help)


def _text_options(add: _Add) -> None:
    add("--encoding", type=_encoding, default="utf-8", help="of the input (default: utf-8)")
    add("--tokenizer", choices=["words", "whitespace", "characters"], help="splits raw text")


def _error_option(add: _Add) -> None:
    add(
        "--on-error", choices=["raise", "skip"], help="skip leaves bad records out, and counts them"
    )


def _model_options(add: _Add) -> None:
    add("--trusted", action="append", default=[], metavar="NAME", help="a function in the model")
    add("--pickle", action="store_true", help="open joblib model files, which can run any code")


def _corpus_options(command: argparse.ArgumentParser) -> None:
    add = command.add_argument_group("reading labelled files").add_argument
    formats = ["conll", "conllu", "csv", "props", "predicates", "annotations"]
    add("--input-format", choices=formats, help="by default told from each file")
    add(
        "--word", type=_value, metavar="COLUMN", help="the words' column: a name, or a place from 0"
    )
    add(
        "--tag",
        type=_value,
        metavar="COLUMN",
        help="the tags' column, such as xpos, misc:name or 2; or layers of nested spans, as 1,2",
    )
    _pairs(add, "--column", "a further column to keep, such as pos=1", "NAME=COLUMN")
    add("--overlap", choices=["error", "longest", "keep"], help="what to do with overlapping spans")
    add("--empty", choices=["keep", "drop", "unlabelled"], help="and with texts that have no span")
    _text_options(add)
    _error_option(add)
    _pairs(add, "--read", "any other argument of the reader, such as text_key=body")


def _training_options(add: _Add, estimator: str) -> None:
    _pairs(add, "--set", f"a parameter of {estimator}, such as max_iter=20")
    add("--seed", type=int, default=0, help="the random_state (default: 0)")


def _teaching_options(add: _Add) -> None:
    add(
        "--text-format",
        choices=_TEXT_FORMATS,
        help="of the unlabelled text, as senna tag's --input-format",
    )
    add("--text-field", default="text", help="its field in JSON Lines (default: text)")
    add("--cache", metavar="FOLDER", help="keep the teacher's answers, to go on after a stop")
    add("--jobs", type=int, metavar="N", help="how many processes label the text")
    add(
        "--precision",
        choices=["float32", "int8"],
        help="of a transformer (default for a teacher: int8 if that extra is installed)",
    )


def _tag(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("files", nargs="*", metavar="FILE", help="one text a line; by default standard input")
    add(
        *("-m", "--model"),
        action="append",
        help=f"a model file, or {_READY}; may be repeated (default: English parts of speech, "
        "chunks and roles)",
    )
    formats = ["table", "conll", "jsonl", "html"]
    add("-f", "--format", choices=formats, help="by default jsonl for JSON Lines, else table")
    add(
        "--input-format",
        choices=_TEXT_FORMATS,
        help="a text a line; texts between blank lines; a sentence a line, split at spaces; or a "
        "JSON object a line (default: jsonl if the first line is one, else lines)",
    )
    add("--text-key", default="text", help="the text's field in JSON Lines (default: text)")
    add("--prefix", default="", help="goes before the names of the fields that jsonl adds")
    _text_options(add)
    _error_option(add)
    _model_options(add)


def _train(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("files", nargs="+", metavar="FILE", help="labelled files, or a folder of brat's")
    add("-o", "--output", required=True, metavar="MODEL", help="the file to write")
    add("--dev", metavar="FILE", help="score each epoch on this, and keep the best")
    add("--preset", choices=["accurate", "collobert_window", "collobert_sentence"])
    add("--vectors", action="append", default=[], metavar="FILE", help="pretrained word vectors")
    add("--hub-vectors", action="append", default=[], metavar="NAME", help="a Hub model's table")
    add(
        "--context",
        choices=["sentence", "document"],
        help="document lets a word draw on its other uses in the file's documents",
    )
    add("--transformer", metavar="NAME", help="a frozen Hub model to read each sentence with")
    add(
        "--gazetteer",
        action="append",
        default=[],
        metavar="[LABEL=]FILE",
        help="a list of names, one a line",
    )
    add(
        "--unlabelled",
        action="append",
        default=[],
        metavar="TEXT",
        help="a file or folder of text, which the model labels for a fast one to learn from",
    )
    add(
        "--cv",
        nargs="?",
        const=5,
        type=int,
        metavar="FOLDS",
        help="first show by cross-validation what each option gains (default: 5 folds)",
    )
    _teaching_options(add)
    _training_options(add, "the tagger that is written")
    _corpus_options(command)


def _distill(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("files", nargs="+", metavar="TEXT", help="files or folders of text, a text a line")
    add("--teacher", required=True, metavar="MODEL", help="a model file, or a Hub model's name")
    add("-o", "--output", required=True, metavar="MODEL", help="the file to write")
    add("--labelled", action="append", default=[], metavar="FILE", help="true tags to learn too")
    _teaching_options(add)
    _training_options(add, "the student")
    _model_options(add)
    _corpus_options(command)


def _evaluate(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("files", nargs="+", metavar="FILE", help="labelled files, or a folder of brat's")
    add(
        "-m",
        "--model",
        action="append",
        required=True,
        help=f"a model file, or {_READY}; may be repeated",
    )
    add("--task", help="which task of a multi-task model")
    add("-f", "--format", choices=["table", "json"], default="table")
    add("--errors", action="store_true", help="also count the errors by kind")
    _model_options(add)
    _corpus_options(command)


def _pretrain(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("files", nargs="+", metavar="FILE", help="plain text, a sentence a line, or a folder of it")
    add("-o", "--output", required=True, metavar="VECTORS", help="word2vec text, or .bin")
    _training_options(add, "RankingLanguageModel")
    _text_options(add)


def _convert(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("files", nargs="+", metavar="FILE", help="labelled files, or a folder of brat's")
    add("-o", "--output", metavar="FILE", help="by default standard output")
    add(
        *("-f", "--format"),
        choices=["conll", "jsonl", "props", "doccano", "label_studio"],
        help="by default jsonl for an output named so, props for semantic roles, else conll",
    )
    schemes = ["IOB1", "IOB2", "IOBES", "BILOU", "BMES"]
    add("--scheme", type=str.upper, choices=schemes, help="rewrite span tags in this scheme")
    _corpus_options(command)


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="senna",
        description="Tag text, and train taggers of your own.",
        epilog="Try: echo 'The captain sold her map.' | senna tag",
    )
    parser.add_argument("--version", action="version", version=f"senna {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for declare, purpose in {
        _tag: "tag raw text",
        _train: "train a tagger on labelled files",
        _distill: "train a fast tagger on a slow one's answers",
        _evaluate: "score a tagger on labelled files",
        _pretrain: "learn word vectors from plain text",
        _convert: "change a labelled file's format or tag scheme",
    }.items():
        name, description = declare.__name__[1:], f"{purpose.capitalize()}."
        declare(commands.add_parser(name, help=purpose, description=description))
    return parser
