"""The command's options. Nothing here imports the library, so help comes at once."""

import argparse
import ast
import codecs
from collections.abc import Callable
from typing import Any, NoReturn

from .. import __version__
from ._terminal import printable

_READY = "en_entities, en_upos, en_xpos, en_chunks, en_predicates or en_roles"
_TEXT_FORMATS = ["lines", "paragraphs", "tokens", "jsonl", "csv"]
_TOOLS = ["doccano", "label_studio", "prodigy"]
# A parser's ``add_argument``.
_Add = Callable[..., argparse.Action]


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        # An abbreviation would break when a later release adds an option.
        super().__init__(allow_abbrev=False, **options)

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: error: {printable(message)}; see {self.prog} --help\n")


class _Once(argparse.Action):
    """Refuses a repeat, where keeping only the last would leave something unredacted."""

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


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is no whole number above 0")
    return int(text)


def _probability(text: str) -> float:
    if not (isinstance(value := _value(text), int | float) and 0 < value <= 1):
        raise argparse.ArgumentTypeError(f"{text!r} is no probability above 0 and at most 1")
    return float(value)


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
    formats = ["conll", "conllu", "csv", "props", "predicates", "annotations", "labelled_texts"]
    add("--input-format", choices=formats, help="by default told from each file")
    add(
        "--word",
        type=_value,
        metavar="COLUMN",
        help="the words' or texts' column: a name, or a place from 0",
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
    add("--text-field", default="text", help="its field or column (default: text)")
    add("--cache", metavar="FOLDER", help="keep the teacher's answers, to go on after a stop")
    add("--jobs", type=int, metavar="N", help="how many processes label the text")
    add(
        "--precision",
        choices=["float32", "bfloat16", "int8"],
        help="of a transformer (default for a teacher: int8 if that extra is installed)",
    )


def _rule_options(command: argparse.ArgumentParser) -> None:
    add = command.add_argument_group("rules, alone or around the model").add_argument
    add("--terms", action="append", default=[], metavar="[LABEL=]FILE", help="a term a line")
    add(
        "--pattern",
        action="append",
        default=[],
        metavar="LABEL=EXPRESSION",
        help="a regular expression; or a ready one: EMAIL, URL, PHONE, IP, CARD, IBAN, DATE, "
        "MONEY, PERCENT, or all",
    )
    add("--lowercase", action="store_true", help="terms match in any case")


def _threshold_option(add: _Add) -> None:
    add(
        "--threshold",
        type=_probability,
        metavar="P",
        help="take every span of at least this probability; 0.1 misses fewer",
    )


def _raw_text_options(add: _Add, action: str | type[argparse.Action] = "store") -> None:
    add(
        "--text-key",
        action=action,
        default="text",
        help="the text's field or column (default: text)",
    )
    add("--jobs", type=int, metavar="N", help="how many threads work; -1 is one a core")
    _threshold_option(add)
    _error_option(add)
    _model_options(add)


def _tag(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("files", nargs="*", metavar="FILE", help="one text a line; by default standard input")
    add(
        *("-m", "--model"),
        action="append",
        help=f"a model file, or {_READY}; may be repeated (default: English parts of speech, "
        "chunks and roles)",
    )
    add(
        *("-f", "--format"),
        choices=["table", "conll", "jsonl", "csv", "html", *_TOOLS],
        help="by default jsonl for JSON Lines and CSV, else table; the last three are tasks for a "
        "labelling tool",
    )
    add(
        "--input-format",
        choices=_TEXT_FORMATS,
        help="a text a line; texts between blank lines; a sentence a line, split at spaces; a JSON "
        "object a line; or a table (default: told from the file's name and its first line)",
    )
    add("--no-tokens", action="store_true", help="jsonl gives only the spans")
    add("--least-sure", type=_count, metavar="N", help="only the N records to label next")
    add("--prefix", default="", help="goes before the names of the fields that are added")
    add("--label-key", default="label", help="doccano's key or Label Studio's control for labels")
    _text_options(add)
    _raw_text_options(add)
    _rule_options(command)


def _redact(command: argparse.ArgumentParser) -> None:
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
        action=_Once,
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
    add("--encoding", type=_encoding, default="utf-8", help="of input and output (default: utf-8)")
    _raw_text_options(add, _Once)
    _rule_options(command)


def _info(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("files", nargs="+", metavar="MODEL", help=f"a model file, or {_READY}")
    add("-f", "--format", choices=["table", "json"], default="table")


def _check(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("files", nargs="+", metavar="FILE", help="labelled files, or a folder of brat's")
    add("-n", "--show", type=_count, default=20, metavar="N", help="how many (default: 20)")
    add("--cv", type=int, default=5, metavar="FOLDS", help="how many models to fit (default: 5)")
    add("-f", "--format", choices=["table", "jsonl"], default="table")
    _training_options(add, "the models")
    _corpus_options(command)


def _train(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("files", nargs="+", metavar="FILE", help="labelled files, or a folder of brat's")
    add("-o", "--output", required=True, metavar="MODEL", help="the file to write")
    _pairs(add, "--metadata", "a note to keep in the file, which senna info shows")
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
    _training_options(add, "the tagger, and of its student with --unlabelled")
    _corpus_options(command)


def _distill(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("files", nargs="+", metavar="TEXT", help="files or folders of text, a text a line")
    add("--teacher", metavar="MODEL", help="a model file or a Hub model's name; or give only rules")
    add("-o", "--output", required=True, metavar="MODEL", help="the file to write")
    add("--labelled", action="append", default=[], metavar="FILE", help="true tags to learn too")
    _teaching_options(add)
    _training_options(add, "the student")
    _rule_options(command)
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
    add("--errors", action="store_true", help="also count the errors by kind, and list some")
    add("--show", type=_count, default=20, metavar="N", help="how many to list (default: 20)")
    add(
        "--gold-tokens",
        action="store_true",
        help="split an export's texts with the help of its spans, which raw text will not have",
    )
    _threshold_option(add)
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
        choices=["conll", "jsonl", "props", *_TOOLS],
        help="by default jsonl for an output named so, props for semantic roles, else conll",
    )
    schemes = ["IOB1", "IOB2", "IOBES", "BILOU", "BMES"]
    add("--scheme", type=str.upper, choices=schemes, help="rewrite span tags in this scheme")
    _corpus_options(command)


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="senna",
        description="Tag text, and train taggers of your own.",
        epilog="Try: echo 'Maria Lopez flew to Oslo.' | senna tag -m en_entities",
    )
    parser.add_argument("--version", action="version", version=f"senna {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for declare, purpose in {
        _tag: "tag raw text",
        _redact: "hide names and personal details",
        _train: "train a tagger or a classifier on labelled files",
        _distill: "train a fast tagger on a slow one's answers",
        _evaluate: "score models on labelled files, and compare them",
        _check: "list the labels that are likely to be mistakes",
        _info: "say what a model file holds",
        _pretrain: "learn word vectors from plain text",
        _convert: "change a labelled file's format or tag scheme",
    }.items():
        name, description = declare.__name__[1:], f"{purpose.capitalize()}."
        declare(commands.add_parser(name, help=purpose, description=description))
    return parser
