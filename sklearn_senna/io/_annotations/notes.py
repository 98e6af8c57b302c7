"""What reading changed or left out: counted, and reported once for each kind."""

from collections import Counter
from enum import Enum

from ..._utils.messages import counted, warn
from ...exceptions import Argument, InputWarning, UnmarkedTextWarning

_NAME_UNIT = (
    *("To say which, pass ", Argument("offsets", "code_points")),
    *(" or ", Argument("offsets", "utf-16"), "."),
)


class Note(Enum):
    """Each kind's noun, what happened, and any advice."""

    EMPTY = (
        *("text", "with no span read as all 'O'.", "If nobody has labelled them yet, pass "),
        *(Argument("empty", "drop"), " or ", Argument("empty", "unlabelled"), "."),
    )
    NOT_GOLD = "record", "left out as rejected, ignored, cancelled or not annotated"
    REJECTED_SPAN = "span", "left out as rejected"
    REPEATED = "further version", "of a text read too, each in the group of the first"
    IDLE = "unmarked duplicate", "of a text left out, since a project's every member has one"
    MERGED = "further record", "of a text merged with the first; of spans that clash, the later won"
    HALF_LABELLED = (
        *("text", "with only some spans judged, read as if it had no others."),
        *("To leave its other tokens unlabelled, pass ", Argument("overlap", "longest"), "."),
    )
    NO_LABEL = "region", "left out for having no label"
    UNREAD_KEY = (
        *("key", "with spans that were not read."),
        *("To read them, name one key or several with ", Argument("label_key"), "."),
    )
    COUNTING_GUESSED = (
        *("file", "with few spans to show what the offsets count."),
        *(
            "To say so, pass ",
            Argument("ends", "included"),
            " or ",
            Argument("ends", "excluded"),
            ".",
        ),
    )
    LINE_ENDS = "text", "read with offsets that count a CRLF as one character, as fits the words"
    LINE_ENDS_ASSUMED = (
        "text",
        "whose offsets fit the words whether a CRLF counts as one character or two.",
        "They are read as two; check those spans.",
    )
    NO_ANN_FILE = "text file", "left out for want of an .ann file"
    NUMBERED = (
        *("span", "labelled with a number."),
        *("To name the labels, pass ", Argument("label_names"), "."),
    )
    DISCONTINUOUS = "detached piece", "of a discontinuous span read as a span of its own"
    UNIT_CHANGED = (
        "text",
        "read with offsets in another unit than the layout suggests, since that fits the words.",
        *_NAME_UNIT,
    )
    UNIT_ASSUMED = (
        "text",
        "with emoji or the like, where offsets fit as code points and as UTF-16 units alike.",
        *_NAME_UNIT,
    )
    TRIMMED = "span", "trimmed of white space"
    NO_TOKEN = "span", "left out for holding only white space or stop words"
    SHORTENED = "span", "shortened by stop words or unseen characters that the tokenizer leaves out"
    OVERLAPPED = "span", "left out for overlapping one that is at least as long"
    SPLIT_TOKEN = (
        *("token", "split where a span starts or ends inside."),
        "If that is a surprise, check that the offsets count from 0 and exclude the end.",
    )


class Notes:
    """Counts each kind of note, and keeps the place of its first case."""

    def __init__(self) -> None:
        self._counts: Counter[Note] = Counter()
        self._firsts: dict[Note, str] = {}

    def add(self, note: Note, where: str, example: str = "") -> None:
        self._counts[note] += 1
        self._firsts.setdefault(note, f"{where}, {example}" if example else where)

    def warn(self) -> None:
        for note, count in self._counts.items():
            noun, what, *advice = note.value
            kind = UnmarkedTextWarning if note is Note.EMPTY else InputWarning
            problem = f"{counted(count, noun)} {what.rstrip('.')}. The first: {self._firsts[note]}."
            warn(kind(problem, *advice))
