"""The regular expressions of ``presets.PATTERNS``, and those that redaction adds to them.

Each takes linear time: it starts only where a run of its characters does, or it is bounded.
"""

from string import ascii_letters, digits

# Scripts whose words may touch a detail: Thai, Lao, Burmese, Khmer, kana, Han and Hangul.
UNSPACED = r"\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u9fff\uac00-\ud7af"
ALPHANUMERIC = rf"[^\W_{UNSPACED}]"

_SPACES = r" \x1f\u00a0\u2009\u202f"
_SPACE, _GAP = f"[{_SPACES}]", rf"[{_SPACES}\u2010-\u2013-]"
_WRAP = r" ?\r?\n[> ]{0,4}"  # a line end, as in quoted mail
# Where a number starts and ends, rather than being a part of a longer one or of a word.
_START, _END = r"(?<![A-Za-z\d])(?<!\d[.-])", r"(?![A-Za-z\d]|[.-]\d)"
_AMOUNT_START, _DATE_END = r"(?<![\w.,])(?<!\d[/-])", r"(?!\w|[.,/-]\d)"

_DOMAIN_PART = rf"(?:{ALPHANUMERIC}|[_-]){{1,63}}+|[{UNSPACED}]{{1,20}}+"
_EMAIL = (
    rf"(?<!{ALPHANUMERIC})"
    rf"(?:{ALPHANUMERIC}(?:{ALPHANUMERIC}|[_.%+'-]){{0,127}}+|[{UNSPACED}]{{1,8}}+)"
    rf"@(?![1-4]x\.)(?:(?:{_DOMAIN_PART})\.){{1,8}}"
    rf"(?:xn--[a-z0-9-]{{2,59}}+|[^\W\d_{UNSPACED}]{{2,24}}+|[{UNSPACED}]{{2,3}})"
)
_SPELLED_EMAIL = r"\b(?:\w{1,30} dot )?[\w.]{1,64}+ at \w{1,63}+(?: dot \w{2,24}+){1,3}"

_IN_URL = rf"[^ \t-\r\u00a0\u2000-\u206f\u3000-\u303f\uff00-\uff20<>\"()\[\]{{}}{UNSPACED}]"
_TOP_DOMAINS = (
    "com|org|net|edu|gov|info|biz|app|dev|io|ai|co|me|ly|gl|gg|to|tv|be|us|uk|eu|de|fr|es|it|nl|"
    "pt|br|ru|ch|at|se|no|dk|fi|cz|ca|au|nz|in|jp|cn|kr|mx|ar|za|tr|ua|ee"
)
_URL = (
    r"(?<![A-Za-z0-9])(?i:[a-z][a-z0-9+]{1,19}://|www\.|"
    rf"(?<![@.-])(?:[a-z0-9-]{{1,63}}+\.){{1,5}}(?:{_TOP_DOMAINS})/)"
    # Punctuation belongs to it only if more follows, and brackets only in pairs.
    rf"(?:[.,;:!?']{{0,8}}+(?:(?![.,;:!?']){_IN_URL}|(?<=[/=#_.-])[{UNSPACED}]++|"
    rf"[(\[{{]{_IN_URL}{{0,99}}+[)\]}}]))++"
)

_IBAN = (
    r"(?:(?<![A-Za-z0-9])|(?<=IBAN))(?=(?:\D{0,7}\d){9})"
    rf"(?P<iban>[A-Za-z]{{2}} ?\d\d(?:(?:{_GAP}{{1,2}}|{_WRAP})?[A-Za-z0-9]){{11,30}})"
    r"(?![A-Za-z0-9])"
)
# It may touch a word, but not the digits of a hash or a UUID.
_CARD = (
    r"(?<!\d)(?<!\b\d\.)(?<![0-9A-Fa-f]{3})(?<![0-9a-f]{4}-)"
    r"(?P<luhn>(?:[3-6]\d{3}|2[2-7]\d\d|1800|2131|0604)"
    rf"(?:(?:(?:{_GAP}{{1,3}}|\.|{_WRAP})(?=\d{{3}}))?\d){{8,15}}(?: \d\d?)?)"
    r"(?!\d|[a-f][0-9a-f]|\.\d\d)"
)

_OCTET = r"(?:25[0-5]|2[0-4]\d|[01]?\d?\d)"
_NO_VERSION = r"(?i:(?<!\bv)(?<!\bv )(?<!ver )(?<!build )(?<!versi[oó]n.)(?<!version..)(?<!==))"
# Browsers give their versions as 120.0.0.0.
_IPV4 = rf"(?<!\d)(?<!\d\.){_NO_VERSION}(?!\d+\.0\.0\.0(?!/))(?:{_OCTET}\.){{3}}{_OCTET}(?!\.?\d)"
# It needs a digit, or it could be a name in C++.
_IPV6 = (
    r"(?<![A-Za-z0-9])(?<!:[0-9A-Fa-f]{2}:)(?=[A-Fa-f:]{0,30}\d)"
    r"(?P<ip_address>(?:[0-9A-Fa-f]{0,4}:){2,7}"
    r"(?:\d{1,3}(?:\.\d{1,3}){3}|[0-9A-Fa-f]{1,4}|(?<=::)))(?![A-Za-z0-9]|:[0-9A-Fa-f]{2}:)"
)
_MAC = (
    r"(?<![A-Za-z0-9])(?:[0-9A-Fa-f]{2}([:-])(?:[0-9A-Fa-f]{2}\1){4}[0-9A-Fa-f]{2}|"
    r"(?=[0-9.]{0,13}[A-Fa-f])[0-9A-Fa-f]{4}(?:\.[0-9A-Fa-f]{4}){2})(?![A-Za-z0-9])"
)

_DEGREES = r"""\d{1,3}(?:[.,]\d{1,15})? ?[°º](?: ?\d\d?(?:[.,]\d{1,9})? ?(?:''|["'′″’”])){0,2} ?"""
_COORDINATES = [
    # Two numbers below 1 are far more often scores than a place in the Gulf of Guinea.
    r"(?<![\d.])(?!-?0\.\d+, ?-?0\.)-?[1-8]?\d\.\d{4,15}(?: ?[,;] ?| ?N,? | ?S,? )"
    r"-?(?:1[0-7]\d|[1-9]?\d)\.\d{4,15}(?: ?[EW]\b)?(?!\d|, ?-?\d\.\d{4})",
    rf"(?<![\d.]){_DEGREES}[NS][,; ]{{0,2}}{_DEGREES}[EWO]\b",
]

_DIALLING_GAP = rf"(?:{_SPACE}?[/\u2010-\u2013-]{_SPACE}?|[.{_SPACES}])"
_DIALLED = rf"(?:{_DIALLING_GAP}?(?:\(\d{{1,4}}\){_GAP}?)?\d)"
_GROUP_GAP = rf"(?:{_DIALLING_GAP}|{_WRAP})"
_PHONE_END = r"(?: ?(?:x|ext\.? ?)\d{1,5})?(?![A-Za-z\d]|[.:-]\d)"
_NO_DATE = (
    r"(?!\d\d(?:[.-]\d\d[.-](?:\d{4}|\d\d(?![.-]?\d))|/\d\d/\d\d|[./](?:19|20)\d\d\b|\.\d\d ?-))"
)
_PHONE = [
    # With a country's code: on one line; wrapped; and as bare digits.
    rf"(?<![\d+])(?:\(\+[1-9]\d{{0,2}}\)|\+ ?[1-9]|{_START}(?<!\d[: ])00 ?[1-9])"
    rf"{_DIALLED}{{6,14}}{_PHONE_END}",
    rf"(?P<valid_phone_number>\+[1-9]{_DIALLED}{{0,12}}{_WRAP}{_DIALLED}{{2,12}}|"
    rf"{_START}[2-9]\d{{10,12}}){_PHONE_END}",
    # North American, and others with an area's code in brackets.
    rf"(?<!\d)(?<!\d[.-])(?:1{_GROUP_GAP})?\d{{3}}{_GROUP_GAP}\d{{3}}{_GROUP_GAP}\d{{4}}"
    rf"{_PHONE_END}",
    rf"(?<!\d)(?:[18]{_GAP}?)?\( ?(?:\d\d\d?|0\d{{1,4}}) ?\)(?:{_WRAP})?"
    rf"{_DIALLED}{{6,9}}{_PHONE_END}",
    # With the 0 that most countries dial, unless it is a date or a part of 1 020 794 609.
    rf"{_START}(?<!\d:)(?!(?<=\d )\d{{3}}(?: \d{{3}})+\b){_NO_DATE}0\d"
    rf"(?:(?:{_DIALLING_GAP}|{_WRAP}(?=\d{{3}}))?\d){{7,10}}{_PHONE_END}",
    # Groupings that amounts seldom have.
    rf"{_START}(?:1?[2-9]\d\d{_GAP}?\d{{3}}{_GAP}?\d{{4}}|1[3-9]\d{_GAP}?\d{{4}}{_GAP}?\d{{4}}|"
    rf"[6-9]\d{{4}}{_GAP}\d{{5}}|[2-9]\d\d-(?!\d\d00)\d{{4}}|"
    rf"(?<![\d$€£] )(?<![$€£])[679]\d\d(?: (?!\d00)\d{{3}}){{2}}(?! ?[$€£]| \d{{3}}\b|,\d)|"
    rf"(?:\d{{3}}{_GAP}\d\d\d?|\d\d{_GAP}\d{{3}})(?:{_GAP}\d\d){{2}}){_PHONE_END}",
]

_KEY_PREFIXES = (
    "[sprw]k[_-](?:live|test|proj|ant)[_-]|sk-|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|xapp-|AIza|"
    r"ya29\.|GOCSPX-|hf_|npm_|pypi-|whsec_|shpat_|dop_v1_|dapi|hvs\.|SG\.|eyJ|key-"
)
_KEYS = [
    rf"(?<![A-Za-z0-9])(?:(?:{_KEY_PREFIXES})(?=[a-z_.-]{{0,40}}[A-Z0-9])"
    r"[A-Za-z0-9_+/=-]{16,}+(?:\.[A-Za-z0-9_=-]{8,}+)*+|(?:AKIA|ASIA)[A-Z0-9]{16,}+)",
    r"(?<![A-Za-z0-9+/_-])(?P<looks_random>[A-Za-z0-9+/_-]{24,}+(?![A-Za-z0-9+/_-]))={0,2}",
    # The hash of a password.
    r"\$(?:2[abxy]|[156y]|apr1|argon2i?d?|scrypt|pbkdf2[\w-]{0,9})\$[A-Za-z0-9./+$=,]{16,}+",
]
_AUTHORIZATION = r"(?:(?<=[Bb]earer )|(?<=: Basic ))(?=.[a-z-]{0,40}[A-Z0-9])[\w.~+/=-]{8,}+"
# Its body, even where the key is cut short.
_PRIVATE_KEY = r"(?<=PRIVATE KEY-----)(?:\s{0,20}+(?:[\w-]{1,20}: .{1,80}|[A-Za-z0-9+/=]++))++"

# National numbers of the United States, Britain, Spain, Brazil, Italy, Korea, Sweden, Denmark
# and Finland; cards and IBANs with a wrong digit; and digits that pass some country's check.
_ID = (
    rf"{_START}(?:\d{{3}}([ -])\d\d\1\d{{4}}|[A-Z]{{2}}(?: ?\d\d){{3}} ?[A-D]|"
    r"(?:\d{8}|[XYZ]-?\d{7}|\d\d\.\d{3}\.\d{3})-?[A-Z]|\d{3}\.\d{3}\.\d{3}-\d\d|"
    r"[A-Z]{6}\d\d[A-Z]\d\d[A-Z]\d{3}[A-Z]|\d{6}-(?:[1-4]\d{6}|\d{3}[\dA-Y])|"
    r"(?!19|20)\d{4}([ -])\d{4}\2\d{4}\2\d{4}|"
    r"[A-Z]{2}\d\d(?: (?=[A-Z]{0,3}\d|[A-Z]{4} \d)[A-Z\d]{4}){3,7}(?: \d{1,3})?|"
    r"(?!1[3-9]\d{11}\b|20[0-3]\d[01]\d[0-3]\d{5}\b)(?P<valid_national_id>\d{11,17}[\dX]?|"
    rf"[12](?: \d\d){{3}}(?: \d{{3}}){{2}} \d\d|[2-9]\d{{3}} \d{{4}} \d{{4}})){_END}"
)
_HOME_FOLDER = (
    r"(?:(?<=/home/)|(?<=/Users/)|(?<=\\Users\\)|(?<=\\Users\\\\))"
    r"(?!(?:Public|Default|Shared|user|ubuntu|runner|app)\b)\w[\w.-]{0,40}+(?<!\.)"
)

_NUMBER = (
    rf"(?:\d{{1,3}}(?:[,.'\u00a0\u202f]\d{{2,3}}(?!\d)|{_SPACE}\d{{3}}(?!\d)){{1,6}}|\d{{1,15}})"
    r"(?:[.,]\d{1,18})?"
)
_SCALE = rf"(?:{_SPACE}?(?:(?i:thousand|million|billion|trillion|bn|mn)|[kKmMB])\b)?"
_SIGNS = "[$€£¥₹₽₩₺₪₿]"
_CODES = "(?:USD|EUR|GBP|JPY|CHF|CAD|AUD|NZD|CNY|INR|SEK|NOK|DKK|PLN|BRL|MXN|ZAR|HKD|SGD)"
_MONEY = [
    rf"(?:\b(?:US|AU|CA|NZ|HK|[ACRS])\$|{_SIGNS}|\b{_CODES}){_SPACE}?{_NUMBER}(?!\d){_SCALE}",
    rf"{_AMOUNT_START}{_NUMBER}{_SCALE}{_SPACE}?"
    rf"(?:{_SIGNS}(?!\d)|(?:{_CODES}|(?i:dollars?|euros?|yen|rupees|francs|cents))\b)",
]

# In lower case, "may", "march" and "mar" are months only before a year.
_MONTH = (
    r"(?!(?:may|march|mar)\b(?!(?: \d\d?\w{0,2})?,?[ /-]\d{4}\b))"
    "(?i:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|"
    r"Sep(?:t(?:ember)?)?|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)\b"
)
_DAY, _MONTH_NUMBER = r"(?:3[01]|[12]\d|0?[1-9])", "(?:1[0-2]|0?[1-9])"
_NAMED_DAY, _YEAR = rf"{_DAY}(?i:st|nd|rd|th)?\b", r"[12]\d{3}"
_DATE = [
    rf"{_AMOUNT_START}{_YEAR}([/.-]){_MONTH_NUMBER}\1{_DAY}(?:(?=T\d)|{_DATE_END})",
    rf"{_AMOUNT_START}(?:{_DAY}[/.-]{_MONTH_NUMBER}|{_MONTH_NUMBER}[/.-]{_DAY})"
    rf"(?:[/.-]{_YEAR}|/\d\d|(?<=\d\d[.-]\d\d)[.-]\d\d){_DATE_END}",
    rf"\b{_NAMED_DAY}(?: of |\.?{_GAP}|/){_MONTH}(?:\.?,?(?:{_GAP}|/){_YEAR}\b|[/-]\d\d\b)?",
    rf"\b{_MONTH}\.?{_SPACE}(?:{_NAMED_DAY}(?:,?{_SPACE}{_YEAR}\b)?|{_YEAR}\b)",
]

PATTERNS: dict[str, str | list[str]] = {
    "EMAIL": _EMAIL,
    "URL": _URL,
    "IBAN": _IBAN,
    "CARD": _CARD,
    "IP": [_IPV4, _IPV6],
    "MAC": _MAC,
    "COORDINATES": _COORDINATES,
    "DATE": _DATE,
    "PHONE": _PHONE,
    "SECRET": [*_KEYS, _AUTHORIZATION, _PRIVATE_KEY],
    "MONEY": _MONEY,
    "PERCENT": rf"{_AMOUNT_START}\d{{1,9}}(?:[.,]\d{{1,6}})?{_SPACE}?(?:%|per ?cent\b)",
}

# A gate is an expression that matches in or beside every match of some patterns, and how many
# characters from it those may reach, besides the rest of a word. One of bytes reads the text's
# outline, in which a letter is a, a digit 0, a backslash /, and all that is not ASCII ?. So each
# gate opens with a fixed character, which ``re`` finds many times as fast as it tries a pattern.
Gate = tuple[str | bytes, int]
OUTLINE = bytes.maketrans(f"{ascii_letters}{digits}\\".encode(), b"a" * 52 + b"0" * 10 + b"/")
_DIGITS = (rb"0(?:[^0a]{0,7}0){5,}+", 7)
_MIXED = (rb"0(?:a|(?<=a0))", 0)
_COLONS = (rb":[0a]{0,4}:", 0)

# What redaction seeks. Of two matches with the same bounds, the earlier one gives the label.
PERSONAL: list[tuple[str, list[Gate], list[str]]] = [
    ("EMAIL", [("@", 0)], [_EMAIL]),
    ("EMAIL", [("dot ", 80)], [_SPELLED_EMAIL]),
    (
        "URL",
        [(rb"/(?:/|(?<=\.aa/)|(?<=\.aaa/)|(?<=\.aaaa/))", 0), (r"\.(?<=[Ww]{3}\.)", 0)],
        [_URL],
    ),
    ("IBAN", [(rb"00(?:(?<=aa00)|(?<=aa 00) [0a]{4} 0000)", 50)], [_IBAN]),
    ("CARD", [_DIGITS], [_CARD]),
    ("IP", [(rb"\.0{1,3}\.0{1,3}\.0", 0)], [_IPV4]),
    ("IP", [_COLONS], [_IPV6]),
    ("MAC", [_COLONS, (rb"-[0a]{2}-[0a]{2}-", 0), (rb"\.[0a]{4}\.", 0)], [_MAC]),
    ("COORDINATES", [(rb"\.0000", 30), (rb"\?(?:(?<=0\?)|(?<=0 \?))", 30)], _COORDINATES),
    ("SECRET", [_MIXED, (b"a" * 16, 0)], _KEYS),
    ("SECRET", [("earer ", 1), ("Basic ", 1)], [_AUTHORIZATION]),
    ("SECRET", [("PRIVATE KEY-----", 20_000)], [_PRIVATE_KEY]),
    ("PHONE", [_DIGITS], _PHONE),
    ("ID", [_DIGITS, (rb"00a00a000a", 0)], [_ID]),
    ("USERNAME", [(rb"/aaaaa?/", 0)], [_HOME_FOLDER]),
]
