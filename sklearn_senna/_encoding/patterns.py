"""How raw text is split into words, in a form that Python's ``re`` and RE2 read alike.

Each character is first replaced by an ASCII stand-in for its class. The patterns run over the
stand-ins, so they need no Unicode tables, and their byte offsets are offsets in characters.
"""

import re
import unicodedata
from collections.abc import Iterator

from .normal_form import INVISIBLE
from .word_features import TranslationTable

Extent = tuple[int, int]

# The stand-ins of the classes that have no ASCII member. Other letters stand as Q (upper case),
# q (lower case) or Z (no case), and other digits as 0.
MARK, JOINER, IDEOGRAPH, FLAG_HALF, SYMBOL, FULL_STOP, CLITIC, IN_CLITIC = "\1\2\3\4\5\6\16\17"

_BY_CHARACTER = {
    **dict.fromkeys("\n\v\f\x85", "\n"),
    **dict.fromkeys("\u200b\ufeff", " "),
    **dict.fromkeys("‐‑", "-"),
    **dict.fromkeys("。！？｡", FULL_STOP),
    **dict.fromkeys("।॥؟۔։።။។‼⁇⁈⁉", "!"),
    **{"’": "'", "\u200d": JOINER},
}
_BY_CATEGORY = {
    **{"Lu": "Q", "Lt": "Q", "Ll": "q", "Lm": "Z", "Lo": "Z", "Nl": "Z", "Nd": "0"},
    **{"Mn": MARK, "Mc": MARK, "Me": MARK, "Cf": MARK, "Pe": ")", "Pf": ")", "Pi": '"'},
}
# Scripts that are written without spaces, and pictures that modify or pair up.
_BY_RANGE = [
    (0x0E00, 0x0EFF, IDEOGRAPH),  # Thai, Lao
    (0x1000, 0x109F, IDEOGRAPH),  # Burmese
    (0x1780, 0x17FF, IDEOGRAPH),  # Khmer
    (0x3000, 0x312F, IDEOGRAPH),  # kana, bopomofo
    (0x31F0, 0x9FFF, IDEOGRAPH),
    (0xF900, 0xFAFF, IDEOGRAPH),
    (0xFF66, 0xFF9F, IDEOGRAPH),
    (0x20000, 0x3FFFF, IDEOGRAPH),
    (0x1F1E6, 0x1F1FF, FLAG_HALF),
    (0x1F3FB, 0x1F3FF, MARK),  # skin tones
]


def stand_in(code: int) -> str:
    """Give a character's stand-in: itself if it is printable ASCII, else that of its class."""
    character = chr(code)
    if 32 < code < 127:
        return character
    if character in _BY_CHARACTER or character.isspace():
        return _BY_CHARACTER.get(character, " ")
    symbol = _BY_CATEGORY.get(unicodedata.category(character), SYMBOL)
    if symbol == "Z" or 0x1F000 < code < 0x20000:
        return next((ranged for first, last, ranged in _BY_RANGE if first <= code <= last), symbol)
    return symbol


_STAND_INS = TranslationTable(stand_in)

# RE2 cannot look ahead, so clitics (n't, 's) are marked first, by replacements of the same length.
CLITICS = [
    (r"\Bn't\b|\BN'T\b|\b'(?:ll|re|ve|LL|RE|VE)\b", CLITIC + 2 * IN_CLITIC),
    (r"\b'[smdSMD]\b", CLITIC + IN_CLITIC),
]

# A capital and a dot are an initial, unless a common sentence opener follows. Then the dot is
# marked as a full stop: "hepatitis B. They recovered."
_OPENERS = (
    "An?|The|This|That|These|Those|There|They|Their|It|Its|We|Our|She|His|Her|You|In|On|At|For|"
    "As|If|But|And|When|After|However|All|Most|Some|Both|Each"
)
LAST_LETTER = rf"( [A-HJ-Y])\.([ \n]+(?:{_OPENERS})[ ,])", r"\1!\2"

_WORD = f"[A-Za-z0-9][A-Za-z0-9_{MARK}{JOINER}]*"
_IN_LINK = f"A-Za-z0-9/#=&%+~_@{MARK}{CLITIC}{IN_CLITIC}-"
_LINK_END = f"[.,:;?!'{_IN_LINK}]*[{_IN_LINK}]"
ABBREVIATIONS = (
    *("Mr", "Mrs", "Ms", "Dr", "Drs", "Prof", "St", "Jr", "Sr", "Gen", "Gov", "Sen", "Rep", "Rev"),
    *("Capt", "Col", "Lt", "Sgt", "Mt", "Inc", "Corp", "Co", "Ltd", "Bros", "Jan", "Feb", "Aug"),
    *("Sep", "Sept", "Oct", "Nov", "Dec", "vs", "etc", *"ABCDEFGHJKLMNOPQRSTUVWXY"),
)
_CHARACTER = f"{FLAG_HALF}{{2}}|[^ \n](?:{JOINER}{SYMBOL}|[{MARK}{JOINER}])*"
# The first alternative that matches wins. Those that can fail late are bounded, to stay linear.
_WORDS = [
    f"(?:https?://|ftp://|www\\.){_LINK_END}",
    r"[A-Za-z0-9][A-Za-z0-9._+-]{0,63}@[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)*",
    f"(?:[A-Za-z0-9-]{{1,40}}\\.){{1,3}}(?:com|org|net|edu|gov)\\b(?:/{_LINK_END})?",
    r"(?:[A-Za-z]\.){2,}",
    f"(?:{'|'.join(ABBREVIATIONS)})\\.",
    r"[0-9]+(?:[.,:/][0-9]+)+|[0-9]{3}-(?:[0-9]{3}-)?[0-9]{4}\b",
    r"[OD]'[A-Z][A-Za-z]+\b|(?:[cdjlmnstCDJLMNST]|[Qq]u|(?:[Dd][ae]|[Nn]e|[Aa]|[Ss]u)ll)'\b",
    f"(?:(?:[Ee]|[Cc]o|[Nn]on|[Aa]nti|[Pp]?[Rr]e|[Mm]id)-|[@#])?{_WORD}(?:['&]{_WORD})*",
    f"{CLITIC}{IN_CLITIC}+",
    r"[:;]-?(?:[()]|[DP]\b)|[.!?]+|-+|\*+|_+|=+|``|''",
    _CHARACTER,
]
PATTERNS = {"words": "|".join(_WORDS), "whitespace": "[^ \n]+", "characters": _CHARACTER}
# The pattern that splits a text before each of tensorflow-text's tokenizers splits it further.
# Without it, "script" would join punctuation across spaces.
FIRST_SPLIT = {"script": "whitespace", "wordpiece": "words"}

# Most words end at a space. No other alternative can take those, so Python tries that first.
_FINDERS = {name: re.compile(pattern).finditer for name, pattern in PATTERNS.items()}
_FINDERS["words"] = re.compile(f"(?=[^ ])(?:[A-Za-z]++(?= )|{PATTERNS['words']})").finditer
_CLITICS = [(re.compile(pattern), marks) for pattern, marks in CLITICS]
_CLOSERS = r"""["')\]]*+(?:\ \)(?=\s))?+"""  # French sets a space before its closing quote
_SENTENCE_END = re.compile(
    rf"""(?<![.!?])[.!?]++{_CLOSERS}(?=\ *+(?:\n|(?<=\ )[^a-z]))|{FULL_STOP}++["')]*|\n\ *+\n"""
)
LAST_LETTER_PATTERN = re.compile(LAST_LETTER[0])
_HIDDEN_AFTER_STOP = re.compile(rf"(?<=[.!?]){INVISIBLE}+(?=\s)")
# Before a number or a bracket, these abbreviations end no sentence: "Fig. 2", "et al. (1999)".
_BEFORE_NUMBER = re.compile(
    r"\b(?:al|approx|ca|cf|pp?|[Cc]h|[Ee]qs?|[Ff]igs?|[Nn]os?|[Rr]efs?|[Ss]ec|[Tt]ab|[Vv]ol)\.\Z"
)
_NUMBER_OR_BRACKET = re.compile(r"[ \n]{1,3}(?:S?[0-9]|[(\[])")
# A line of a table, which has a tab between two cells.
_TABLE_ROW = re.compile(r"^[ \t]*+[^\t\n]++\t[ \t]*+\S.*", re.MULTILINE)


def stand_ins(text: str) -> str:
    return text.translate(_STAND_INS)


def _word_symbols(text: str) -> str:
    """Give a text's stand-ins, with "!" for a dot that ``LAST_LETTER`` takes as a full stop."""
    return LAST_LETTER_PATTERN.sub(LAST_LETTER[1], stand_ins(text))


def token_extents(text: str, method: str) -> list[Extent]:
    """Give where each token starts and ends, by one of the methods in ``PATTERNS``."""
    symbols = _word_symbols(text) if method == "words" else stand_ins(text)
    matches = words_among(symbols) if method == "words" else _FINDERS[method](symbols)
    return list(map(re.Match.span, matches))


def words_among(symbols: str) -> Iterator[re.Match[str]]:
    """Match each token of the ``"words"`` method in a text's stand-ins."""
    if "'" in symbols:
        for pattern, marks in _CLITICS:
            symbols = pattern.sub(marks, symbols)
    return _FINDERS["words"](symbols)


def sentence_ends(text: str) -> Iterator[int]:
    """Give the offsets at which a sentence ends: after a full stop, or at a blank line."""
    if not text.isascii():
        text = _HIDDEN_AFTER_STOP.sub(lambda found: " " * len(found[0]), text)
    symbols = _word_symbols(text)
    for match in _SENTENCE_END.finditer(symbols):
        start, end = match.span()
        is_abbreviation = match[0] == "." and ends_abbreviation(symbols, start)
        is_before_lower_case = symbols[end : end + 2] == " q"
        if not is_abbreviation and not is_before_lower_case:
            yield end
    if "\t" in text:
        yield from cell_edges(text)


def ends_abbreviation(symbols: str, dot: int) -> bool:
    """Tell whether the dot at this offset belongs to an abbreviation, and ends no sentence."""
    return _word_keeps_dot(symbols, dot) or _is_reference(symbols, dot + 1)


def _is_reference(symbols: str, end: int) -> bool:
    """Tell whether a word such as "Fig." ends here, with a number or a bracket after it."""
    follows = _NUMBER_OR_BRACKET.match(symbols, end)
    return bool(follows and _BEFORE_NUMBER.search(symbols, max(end - 8, 0), end))


def cell_edges(text: str) -> Iterator[int]:
    """Give the offsets at which the cells of tab-separated rows start and end."""
    for row in _TABLE_ROW.finditer(text):
        edge = row.start()
        for cell in row[0].split("\t"):
            yield edge
            edge += len(cell) + 1
        yield row.end()


def _word_keeps_dot(symbols: str, dot: int) -> bool:
    *_, last_token = _FINDERS["words"](symbols, max(dot - 40, 0), dot + 1)
    return last_token.start() != dot
