"""Values that their keys give away: ``password=...``, ``"dob": "..."``, ``passport no. ...``."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from .._finding.ready_patterns import ALPHANUMERIC, UNSPACED

Value = tuple[int, int, str]  # its start, end and label


class Clue(NamedTuple):
    """What a key says of its value."""

    label: str
    shape: str  # an expression that the value must open with
    keys: str  # in lower case, each with its words run together
    takes_all: bool = False  # of a field or a quoted value, whatever follows the shape
    far_shape: str = ""  # of a value that is one even a few words on: "the PIN is still 0719"


_NO_VALUE = (
    r"(?!(?i:null|none|nil|true|false|yes|no|n/a|undefined|unknown|required|string|str|redacted)"
    r"(?![\w!@#$%-])|[*x•]+(?!\w)|\$\{|\{\{|=|<[\w/ ]+>|\[[A-Z_\d]+\]|[\w.]{0,40}[\[{(][\s\"'\]})])"
)
# It ends at a space, or at the next key of a query or a connection string.
_RUN = (
    r"(?:(?![&;,]\w{1,30}=|</|[.,;:)\]}'\"]{1,4}(?:[\s\"]|$|[^\0-~]))"
    rf"[^\s\"{UNSPACED}]){{1,2000}}"
)
_NO_TIME = r"(?!\d{4}-\d\d-\d\d(?![\d-])|\d\d?[./]\d\d?[./]\d{4}\b|\d\d?:\d\d)"
_NO_AMOUNT = r"(?!\d+[.,]\d\d?\b(?![.-])|\d{2,3}000\b)"
_CODE = (
    rf"{_NO_TIME}{_NO_AMOUNT}"
    r"(?=(?:[A-Za-z _./-]{0,8}\d){5}|[A-Z][A-Z -]{0,8}\d[A-Z -]{0,4}\d)"
    r"(?:[A-Z]{1,3} )?[A-Za-z\d][A-Za-z\d_./-]{0,40}(?<![./-])"
    r"(?: (?:\d[A-Z\d-]{1,9}|\d|(?!AND|OR)[A-Z]{1,3})\b(?![:/=]|[.,]\d)){0,6}"
)
_MONTH = r"[^\W\d]{3,12}\.?"
_DATE = (
    r"(?:\d{1,4} ?[./年년-] ?\d\d? ?[./月월-] ?\d{1,4}[日일]?|(?:19|20)\d{6}|"
    rf"\d\d?(?:\w\w|\.)?[ /-]?(?:de |of )?{_MONTH},?[ /-]?(?:de )?\d\d(?:\d\d)?|"
    rf"{_MONTH} \d\d?(?:\w\w)?,? \d{{4}})(?!\d)"
)
_EXPIRY = r"(?:0?[1-9]|1[0-2]) ?/ ?(?:20)?\d\d\b(?!/\d)"
_NAME = r"[^\W\d_][\w'’-]{0,30}+(?![:=])"

_CLUES = [
    Clue(
        "SECRET",
        _NO_VALUE + _RUN,
        "password passwd pwd passphrase passcode passwort kennwort motdepasse mdp contraseña senha "
        "wachtwoord hasło heslo lösenord adgangskode şifre пароль 密码 パスワード 비밀번호 "
        "passwordhash apikey accesskey secretkey privatekey",
        takes_all=True,
        far_shape=rf"(?=[^\W\d][^\s\d]{{3}}|\S{{0,20}}[!#$%*])(?=\S{{7}}){_RUN}",
    ),
    Clue(
        "SECRET",
        rf"(?=\S{{4}})(?!\d{{1,5}}(?!\w)|Bearer ){_NO_VALUE}{_RUN}",
        "pass pw secret token credential credentials cookie sessionid jsessionid phpsessid",
        takes_all=True,
    ),
    Clue("SECRET", rf"(?=[\w+/=-]{{16}})(?=[^\s\d]{{0,20}}\d){_RUN}", "key session sig signature"),
    Clue(
        "SECRET",
        r"(?:\d{3}[ -]\d{3}|\d{3,8})\b(?![.,]\d)",
        "pin pincode puk cvv cvc csc otp securitycode verificationcode accesscode gatecode "
        "doorcode 验证码",
        far_shape=r"(?!(?:19|20)\d\d\b)\d{4,6}\b(?![.,:/-]\d)",
    ),
    Clue("SECRET", _EXPIRY, "exp expiry expires expiration expirydate expirationdate validthru"),
    Clue(
        "EMAIL",
        r"(?a:\w[\w.+-]{0,63} ?@ ?[\w.-]{1,99}\w)",
        "email mail correo electrónico courriel",
    ),
    Clue("CARD", r"\d(?:[ -]?\d){11,18}", "card creditcard cc pan"),
    Clue(
        "ID",
        _CODE,
        "ssn socialsecurity sin nino ni nationalinsurance nationalid nhs mrn passport license "
        "licence plate registration vin taxid tin account acct iban routing sortcode record case "
        "application policy claim member patient customer client employee student insurance "
        "medicare idcard idnumber dni nie nif nss curp pasaporte cuenta expediente matrícula cpf "
        "rg passaporte conta passeport sécuritésociale compte dossier immatriculation reisepass "
        "ausweis personalausweis steuer konto kunden versicherten aktenzeichen kennzeichen bsn "
        "codicefiscale passaporto targa paspoort kenteken pesel cpr паспорт снилс инн 身份证 护照 "
        "账号",
    ),
    Clue(
        "BIRTH_DATE",
        _DATE,
        "dob birth birthdate birthday born geb geboren geburtsdatum geburtstag naissance né née "
        "nacimiento nacido nacida nascimento nascita nato nata geboortedatum urodzenia född "
        "рождения родился родилась 出生 出生日期 生日 生年月日 생년월일",
    ),
    Clue(
        "PHONE",
        _NO_TIME + r"[+(]{0,2}\d(?:[ ()./-]{0,3}\d){6,14}(?!\w)",
        "phone telephone tel mobile cell cellphone fax call whatsapp msisdn tél téléphone portable "
        "teléfono telefono tfno telf tlf móvil celular telefone telefon telefoon handy тел телефон "
        "电话 手机 電話 전화",
        far_shape=r"\d{2,4}(?: \d{2,6}){1,4}(?<=[\d ]{9})(?!\w|[.,:]\d)",
    ),
    Clue(
        "USERNAME",
        # A word with more words after it is what "User:" said in a chat.
        rf"{_NO_VALUE}{_NO_TIME}(?!\d{{1,3}}\b)"
        r"(?!(?<=[ \"'])[^\W\d_]+(?:'\w+)?[,!?.]? [^\W\d]+\b(?![:=]))"
        rf"@?{ALPHANUMERIC}(?:{ALPHANUMERIC}|[_.@\\-]){{1,63}}+(?<!\.)",
        "user username userid login screenname nickname benutzer benutzername usuario usuário "
        "utilisateur utente gebruikersnaam логин 用户名",
    ),
    Clue(
        "PER",
        rf"{_NO_VALUE}{_NAME}(?:,? (?=[A-ZÀ-ÞĀ-ŽА-Я]){_NAME}){{0,3}}",
        "firstname lastname middlename fullname givenname givennames familyname maidenname surname "
        "forename fname lname namefirst namelast namegiven namefamily customername patientname "
        "employeename contactname cardholder vorname nachname prénom prenom apellido apellidos "
        "sobrenome cognome voornaam achternaam imię nazwisko фамилия отчество фио 姓名 氏名 성명",
        takes_all=True,
    ),
    Clue(
        "ADDRESS",
        # It has no end, so in running text it is left to the tagger.
        rf"(?=[\w#].{{0,80}}? \S|[{UNSPACED}])",
        "address street addr adresse anschrift straße strasse dirección direccion domicilio "
        "endereço indirizzo adres адрес 地址 住所",
        takes_all=True,
    ),
    Clue(
        "ADDRESS",
        r"(?:[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z]{2}|[A-Z]\d[A-Z] ?\d[A-Z]\d|\d{2,3}[ -]\d{2,4}|"
        r"\d{4,6}(?:-\d{3,4}| ?[A-Z]{2})?)\b",
        "zip zipcode postcode postalcode plz postleitzahl codepostal códigopostal cep",
    ),
    Clue("COORDINATES", r"-?\d{1,3}\.\d{2,15}", "lat latitude lon lng longitude"),
]
LABELS = {clue.label for clue in _CLUES}
_BY_KEY = {
    key + ending: clue
    for clue in _CLUES
    for key in clue.keys.split()
    for ending in ("", "nummer", "nr", "number", "id")
    if not ending or (clue.label in ("ID", "PHONE") and len(key) > 3)
}
# A key's last word is one of these, wherever it is cut into words. Most prose holds none.
_LAST_WORDS = {
    key[cut:]
    for key in _BY_KEY
    for cut in range(len(key))
    if not cut or len(key) - cut > 3 or key[cut:] == "id" or re.match(f"[{UNSPACED}]", key)
}
# Words that may stand between a key and its value.
_FILLERS = re.compile(
    "no|nr|nº?|num|number|nummer|n[uú]mero|id|line|is|was|on|am|le|el|il|ist|est?|"
    "er|to|[eéè12号码是为は]"
)
_LONGEST_KEY = 5  # in words, of which each character of an unspaced script is one
_FARTHEST = 5  # words between a key and its value in prose

_WORD = re.compile(rf"[A-Z]?[^\W\d_A-Z{UNSPACED}]+|[A-Z]+(?![a-z])|[{UNSPACED}]|\d+")
_SEPARATOR = re.compile(
    r"""[:=>](?<!\d\d:)(?<![-=/ ]>)>?(?!//)[ \t*]{0,40}+(?:\r?\n(?=[\d+(]))?(["']?)"""
)
_NUMBER = re.compile(rf"[0-9][^\s{UNSPACED}]*+")
# These two read backwards: from a separator, and from the first digit of a word.
_KEY_BEFORE = re.compile(r"""[ "'\]*#:]{0,20}+([\w .°'-]{2,32}+)(?!/<)""")
_WORDS_BEFORE = re.compile(rf"([^\s:=\"'#{UNSPACED}]{{0,30}}+)([\w .°'#«-]{{3,32}})")
_AFTER_CARD = re.compile(rf"[ ,;|-]{{1,3}}({_EXPIRY}(?:[ ,;|-]{{1,3}}\d{{3,4}}\b)?)")
_UNTIL = {quote: re.compile(rf"[^{quote}\n]{{1,2000}}+(?={quote})") for quote in "\"'"}


def words_of(key: str) -> list[str]:
    """Give a key in plain words, such as first and name for ``firstName``."""
    return list(map(str.lower, _WORD.findall(key.lower() if key.isupper() else key)))


def is_key(word: str) -> bool:
    """Tell whether a word in lower case is one of the keys."""
    return word in _BY_KEY


@lru_cache(maxsize=4096)
def _clue_of(key: str, is_prose: bool) -> tuple[Clue, re.Pattern[str]] | None:
    """Give the clue that a key ends with, or that stands near its end in prose, and its shape."""
    words = words_of(key)
    if _LAST_WORDS.isdisjoint(words):
        return None
    for last in range(len(words), 0, -1):
        for first in range(max(last - _LONGEST_KEY, 0), last):
            if clue := _BY_KEY.get("".join(words[first:last])):
                is_near = all(map(_FILLERS.fullmatch, words[last:]))
                if is_near or (is_prose and clue.far_shape and len(words) - last <= _FARTHEST):
                    return clue, re.compile(clue.shape if is_near else clue.far_shape)
    return None


def value_at(
    text: str, key: str, start: int, end: int | None = None, is_prose: bool = False
) -> Value | None:
    """Give the value at ``start``, if it fits its key. ``end`` is that of its field or quotes."""
    clue, shape = _clue_of(key, is_prose) or (None, None)
    if clue and shape and (match := shape.match(text, start, end or len(text))):
        end = end if end and clue.takes_all else match.end()
        return (start, end, clue.label) if start < end else None
    return None


def after_card(text: str, end: int) -> Iterator[Value]:
    """Give the expiry and the security code that follow a card's number with no key."""
    if match := _AFTER_CARD.match(text, end):
        yield *match.span(1), "SECRET"


def values_in_text(text: str) -> Iterator[Value]:
    """Give each value that follows a telling key."""
    backwards, length, done = text[::-1], len(text), 0
    for separator in _SEPARATOR.finditer(text):
        quote, start = separator[1], separator.end()
        if start > done and (key := _KEY_BEFORE.match(backwards, length - separator.start())):
            quoted = _UNTIL[quote].match(text, start) if quote else None
            if value := value_at(text, key[1][::-1], start, quoted.end() if quoted else None):
                yield value
                done = value[1]
    # With no separator, only a word with a digit is taken for a value.
    for number in _NUMBER.finditer(text):
        if before := _WORDS_BEFORE.match(backwards, length - number.start()):
            start = number.start() - len(before[1])
            if value := value_at(text, before[2][::-1], start, is_prose=True):
                yield value
