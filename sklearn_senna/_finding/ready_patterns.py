"""The regular expressions of ``presets.PATTERNS``.

Each takes linear time: it starts only where a run of its characters does, or it is bounded.
"""

_SPACE = r"[ \u00a0\u202f]"
_GAP = r"[ \u00a0\u202f\u2010-\u2013-]"
_PHONE_GAP = r"[ \u00a0\u202f\u2010-\u2013./-]"
# Where a number starts and ends, rather than being a part of a longer one.
_START, _END = r"(?<![\w.,])(?<!\d[/-])", r"(?!\w|[.,/-]\d)"
_PHONE_START, _PHONE_END = r"(?<!\w)(?<!\d[.-])", r"(?: ?(?:x|ext\.? ?)\d{1,5})?(?!\w|[.-]\d)"
_AMOUNT = r"(?:\d{1,3}(?:[,.'\u00a0\u202f]\d{2,3}){1,6}|\d{1,15})(?:[.,]\d{1,4})?"
_SCALE = rf"(?:{_SPACE}?(?:thousand|million|billion|trillion|bn|mn|[kKmMB])\b)?"
_SIGNS = "[$€£¥₹₽₩₺₪₿]"
_CODES = "(?:USD|EUR|GBP|JPY|CHF|CAD|AUD|NZD|CNY|INR|SEK|NOK|DKK|PLN|BRL|MXN|ZAR|HKD|SGD)"
_MONTH = (
    "(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|"
    r"Sep(?:t(?:ember)?)?|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)\b"
)
_DAY, _MONTH_NUMBER = r"(?:3[01]|[12]\d|0?[1-9])", "(?:1[0-2]|0?[1-9])"
_NAMED_DAY, _YEAR = rf"{_DAY}(?:st|nd|rd|th)?\b", r"[12]\d{3}"
_OCTET = r"(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)"
_IN_ADDRESS = r"[^\s<>\"()\[\]{}]"

PATTERNS: dict[str, str | list[str]] = {
    "EMAIL": r"(?<![\w%+-])\w[\w.%+'-]{0,63}+@(?:[\w-]{1,63}+\.){1,8}[^\W\d_]{2,24}+",
    "URL": (
        r"\b(?i:https?://|ftp://|www\.|"
        r"(?<![@.-])(?:[a-z0-9-]{1,63}+\.){1,5}(?:com|org|net|edu|gov|io|me|uk)/)"
        rf"(?:[.,;:!?']{{0,8}}+(?:(?![.,;:!?']){_IN_ADDRESS}|\({_IN_ADDRESS}{{0,99}}+\)))++"
    ),
    "IBAN": (
        rf"\b(?P<iban>[A-Za-z]{{2}}\d\d(?:[A-Za-z0-9]{{11,30}}|"
        rf"(?:{_GAP}[A-Za-z0-9]{{4}}){{2,7}}(?:{_GAP}[A-Za-z0-9]{{1,3}})?))\b"
    ),
    "CARD": rf"(?<!\w)(?<!\d\.)(?P<luhn>[2-6]\d{{3}}(?:{_GAP}{{0,2}}\d){{9,15}})(?!\w|\.\d)",
    "IP": [
        rf"(?<![\w.])(?:{_OCTET}\.){{3}}{_OCTET}(?!\w|\.\d)",
        r"(?<!\w)(?<![0-9A-Fa-f:]:)(?=:{0,2}[0-9A-Fa-f])"
        r"(?P<ip_address>(?:[0-9A-Fa-f]{0,4}:){2,7}"
        r"(?:\d{1,3}(?:\.\d{1,3}){3}|[0-9A-Fa-f]{1,4}|(?<=::)))(?!\w|:\w)",
    ],
    "DATE": [
        rf"{_START}{_YEAR}([/.-]){_MONTH_NUMBER}\1{_DAY}(?:(?=T\d)|{_END})",
        rf"{_START}(?:{_DAY}[/.-]{_MONTH_NUMBER}|{_MONTH_NUMBER}[/.-]{_DAY})"
        rf"(?:[/.-]{_YEAR}|/\d\d){_END}",
        rf"\b{_NAMED_DAY}(?: of |\.?{_GAP}){_MONTH}(?:\.?,?{_GAP}{_YEAR}\b)?",
        rf"\b{_MONTH}\.?{_SPACE}(?:{_NAMED_DAY}(?:,?{_SPACE}{_YEAR}\b)?|{_YEAR}\b)",
    ],
    "PHONE": [
        # With a country's code; North American; and with the 0 that most other countries dial.
        rf"(?<![\w+])(?:\+|00 ?)[1-9]"
        rf"(?:{_PHONE_GAP}?(?:\(\d{{1,4}}\){_GAP}?)?\d){{6,14}}{_PHONE_END}",
        rf"{_PHONE_START}(?:1{_PHONE_GAP})?(?:\(\d{{3}}\){_GAP}?|\d{{3}}{_PHONE_GAP})"
        rf"\d{{3}}{_PHONE_GAP}\d{{4}}{_PHONE_END}",
        rf"{_START}[2-9]\d{{9}}{_END}",
        rf"{_PHONE_START}(?<!\b\d )(?<!\b\d\d )(?<!\b\d{{3}} )(?:\(0\d{{1,4}}\)|0\d)"
        rf"(?:{_PHONE_GAP}?\d){{7,10}}{_PHONE_END}",
    ],
    "MONEY": [
        rf"(?:\b(?:US|AU|CA|NZ|HK|[ACRS])\$|{_SIGNS}|\b{_CODES}){_SPACE}?{_AMOUNT}(?!\d){_SCALE}",
        rf"{_START}{_AMOUNT}{_SCALE}{_SPACE}?"
        rf"(?:{_SIGNS}(?!\d)|(?:{_CODES}|dollars?|euros?|yen|rupees|francs|cents)\b)",
    ],
    "PERCENT": rf"{_START}\d{{1,9}}(?:[.,]\d{{1,6}})?{_SPACE}?(?:%|per ?cent\b)",
}
# Those that can tell who someone is.
PERSONAL = ("EMAIL", "URL", "IBAN", "CARD", "IP", "PHONE")
