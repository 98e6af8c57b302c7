"""What redaction finds with no model: patterns, the clues of keys, and encoded text."""

import json
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracles import run_python

from sklearn_senna import Redactor, RuleTagger, extract, presets, redact
from sklearn_senna._finding.patterns import Pattern
from sklearn_senna.privacy._gates import PERSONAL, ready_matches
from sklearn_senna.privacy._view import View

REDACTOR = Redactor(
    RuleTagger(terms={"PER": ["Maria Lopez", "Arjun Mehta", "José"]}), patterns=True
)
READY = RuleTagger(patterns=presets.PATTERNS)

TOUCHING = [
    ("卡号4111111111111111已付", "卡号[CARD]已付"),
    ("账号DE89370400440532013000已付", "账号[IBAN]已付"),
    ("地址192.0.2.7无法访问", "地址[IP]无法访问"),
    ("전화는 415-555-0134입니다", "전화는 [PHONE]입니다"),
    ("请发邮件到tam@example.org谢谢你", "请发邮件到[EMAIL]谢谢你"),
    ("请看https://example.org/a，谢谢", "请看[URL]，谢谢"),
    ("Thanks -tam@example.org +ann@example.org", "Thanks -[EMAIL] +[EMAIL]"),
    ("Email:-jo@example.org", "Email:-[EMAIL]"),
    ("source:2001:db8::7 IPv6:2001:db8::1", "source:[IP] IPv6:[IP]"),
    ("server 192.0.2.7, ip.addr==192.0.2.8", "server [IP], ip.addr==[IP]"),
    ("Tel415-555-0134", "Tel[PHONE]"),
    ("Tel.555-123-4567x12", "Tel.[PHONE]"),
    ("Room 12 020 7946 0958", "Room 12 [PHONE]"),
    ("4155552671,4155552672", "[PHONE],[PHONE]"),
    ("555-123-4567/555-123-9999,555-123-0000", "[PHONE]/[PHONE],[PHONE]"),
    ("020 7946 0958 020 7946 0959", "[PHONE] [PHONE]"),
    ("ip:2001:db8::1 at example.com/in/jo.", "ip:[IP] at [URL]."),
    ("_4111 1111 1111 1111_", "_[CARD]_"),
]
SPELLINGS = {
    "PHONE": [
        *("(+44) 20 7946 0958", "415 5550134", "14155550134", "+49 30 / 1234567", "612 34 56 78"),
        *("98765 43210", "0044 20 7946 0958", "8 (916) 555-01-42", "(11) 95550-1284"),
        *("06.39.98.11.04", "138 5550 1274", "447911123457"),
    ],
    "CARD": [
        *("4111.1111.1111.1111", "501800000009", "4111\u20091111\u20091111\u20091111"),
        *("4111  1111  1111  1111", "3782 822463 10005"),
    ],
    "IBAN": ["DE89 37040044 0532013000", "GB29 NWBK 601613 31926819", "de89370400440532013000"],
    "EMAIL": ["tam@example.xn--p1ai", "o'neil@example.org", "иван@пример.рф"],
    "IP": ["192.168.001.010", "::ffff:192.0.2.7"],
    "URL": [
        *("bit.ly/3abc", "https://example.org/?ids[]=1&token=X", "sftp://maria:hunter2@10.0.0.1/x"),
    ],
    "MAC": ["00:00:5e:00:53:a7", "00-00-5E-00-53-1C", "0000.5e00.53af"],
    "COORDINATES": ["56.79685, -5.00360", "45°08'12\"N 10°01'29\"E"],
    "SECRET": [
        *("AKIAIOSFODNN7EXAMPLE", "wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY"),
        *("sk-" + "example0" * 3, "eyJhbGciOiJub25lIn0.eyJzdWIiOiJ0ZXN0In0.c2lnbmF0dXJl"),
        "$2b$12$" + "example/" * 4,
    ],
}
SPELLED = [(text, label) for label, texts in SPELLINGS.items() for text in texts]
ENCODED = [
    (r'body={"content": "Hi,\nMaria Lopez here."}', r'body={"content": "Hi,\n[PER] here."}'),
    (r'"{\"a\": \"Hi,\\nArjun Mehta\"}"', r'"{\"a\": \"Hi,\\n[PER]\"}"'),
    (r"Jos\u00e9, Jos\xc3\xa9, Jos=C3=A9, Jos&eacute;, Jos%C3%A9", ", ".join(["[PER]"] * 5)),
    ("email=kofi.mensah%40example.com&to=Maria%20Lopez", "email=[EMAIL]&to=[PER]"),
    ("https://example.org/a%20b?token=X now", "[URL] now"),
    ("ta\u00adm@exam\u200bple.org, jose\u0301@example.org", "[EMAIL], [EMAIL]"),
    ("jo [at] example [dot] org, jo&#64;example.org", "[EMAIL], [EMAIL]"),
    ("４１５－５５５－０１３４, ٤١٥-٥٥٥-٠١٣٤", "[PHONE], [PHONE]"),
    ("\x1b[32mMaria Lopez\x1b[0m", "\x1b[32m[PER]\x1b[0m"),
    (r"C:\Users\nora\tmp", r"C:\Users\[USERNAME]\tmp"),
    (
        "card 4111 1111\n1111 1111, on +44 20\n7946 0958.",
        "card [CARD]\n[CARD], on [PHONE]\n[PHONE].",
    ),
]
CLUES = [
    (
        "SSN 536-22-8726, password hunter2!x, DOB 11/02/1970,",
        "SSN [ID], password [SECRET], DOB [BIRTH_DATE],",
    ),
    ("DOB: 11-SEP-1968\nPassport no.: AK4417092", "DOB: [BIRTH_DATE]\nPassport no.: [ID]"),
    ("User Id=sa;Password=a&b!c;Db=q", "User Id=[USERNAME];Password=[SECRET];Db=q"),
    (
        '{"apiKey": "two words", "lastName": "de Wit"}',
        '{"apiKey": "[SECRET]", "lastName": "[PER]"}',
    ),
    ("<Born>19840316</Born> 44", "<Born>[BIRTH_DATE]</Born> 44"),
    ("Kundennummer 4409182, geb. 07.12.1946", "Kundennummer [ID], geb. [BIRTH_DATE]"),
    ("密码：mao8866tt，谢谢", "密码：[SECRET]，谢谢"),
    ("4111111111111111-12/27", "[CARD]-[SECRET]"),
    ("exp 12/27, CVV 123", "exp [SECRET], CVV [SECRET]"),
    ("Authorization: Bearer abcdef123456", "Authorization: Bearer [SECRET]"),
    ("user=jdoe failed. Locked jdoe out.", "user=[USERNAME] failed. Locked [USERNAME] out."),
    ("谢谢 账号31926819已付，用户名：li_wei已锁", "谢谢 账号[ID]已付，用户名：[USERNAME]已锁"),
    ("密码是mao8866tt，谢谢", "密码是[SECRET]，谢谢"),
    ("The password for it is Kuchen4alle.", "The password for it is [SECRET]."),
    ("password=(x1!y", "password=[SECRET]"),
    ("Your PIN is still 0719.", "Your PIN is still [SECRET]."),
    ("Phone:\n467 3395\n", "Phone:\n[PHONE]\n"),
    ("acct 7730152 AND acct 7730153 1,500.00", "acct [ID] AND acct [ID] 1,500.00"),
    ("on 633 349 565, jo at example dot org", "on [PHONE], [EMAIL]"),
    ("account: 4155552671", "account: [ID]"),
    ("C.F. SPSGNR72E14H703X, PRÉNOM: Inès", "C.F. [ID], PRÉNOM: [PER]"),
    ("44051401359 and 48.219.730-K", "[ID] and [ID]"),
    (
        "-----BEGIN PRIVATE KEY-----\nMIIEow\nab==\n-----END PRIVATE KEY-----",
        "-----BEGIN PRIVATE KEY-----\n[SECRET]\n[SECRET]\n-----END PRIVATE KEY-----",
    ),
]
HARMLESS = [
    *("last_login: 2024-03-01", "claim date: 01.03.2024", "policy 2024-03-01", "tax: 15432"),
    *('password = os.environ["A"]', "password reset in 2024", "650 000 000", "712 345 678 €"),
    *("On 01.02.2024 10:30 it ran.", "01/02/2024-03/02/2024", "face::add", "app version 4.12.0.1"),
    *("1 020 794 609 fish, 3.0123456789 kg", "Chrome/120.0.0.0", "05/2019 - 06/2020"),
    *("2024-01-01 10:00:00 +0100", "1717430400 1717430400123 20240101123000", "logo@2x.png"),
    *("550e8400-e29b-41d4-a716-446655440000", "9fceb02d0ae598e95dc970b74767f19372d61af8"),
    *("AbstractSingletonProxyFactoryBean2", "sk-learn-is-a-library-for-things", "0.8731, 0.9012"),
    *("token: null, max_tokens=4096", "password: ${DB_PASSWORD}", "User: Hello there", "50%50"),
    *("The password must have 12 characters.", "a record 2019 season", "account 12500.00"),
]


@pytest.mark.parametrize(("text", "expected"), [*TOUCHING, *ENCODED, *CLUES])
def test_the_detail_alone_is_hidden(text, expected):
    assert REDACTOR.transform([text]) == [expected]


@pytest.mark.parametrize(("text", "label"), SPELLED)
def test_ordinary_spellings_are_hidden_whole(text, label):
    assert REDACTOR.transform([f"See {text} now."]) == [f"See [{label}] now."]


def test_the_presets_need_no_redactor_for_these():
    for text, expected in [*TOUCHING, *((text, f"[{label}]") for text, label in SPELLED)]:
        for entity in reversed(extract(READY, [text])[0]):
            text = f"{text[: entity.start]}[{entity.label}]{text[entity.end :]}"
        assert text == expected


@pytest.mark.parametrize("text", HARMLESS)
def test_look_alikes_stay(text):
    assert REDACTOR.transform([text]) == [text]


@pytest.mark.parametrize(
    ("label", "text"),
    [
        *(("MONEY", t) for t in ("1 000 000 €", "€1 250 000", "$0.00001234", "$3 Million")),
        *(("DATE", t) for t in ("31-DEC-2024", "31.12.99", "5 june 1979", "3 may 2020")),
    ],
)
def test_amounts_and_dates_are_found_whole(label, text):
    (found,) = extract(READY, [f"These 3 may be {text}, I think."])
    assert [(entity.label, entity.text) for entity in found] == [(label, text)]


def test_no_gate_shuts_out_a_match():
    texts = [text for text, _ in [*TOUCHING, *SPELLED, *ENCODED, *CLUES]] + HARMLESS
    text = "\n" + " and then some more words, far apart from any other detail: ".join(texts)
    text = View(text).text
    ungated = {
        (*entity[:2], label)
        for label, _, expressions in PERSONAL
        for expression in expressions
        for entity in Pattern(expression, label).find(text)
    }
    assert len(ungated) > 70
    assert ungated <= set(ready_matches(text))


def test_no_pattern_reads_from_one_text_into_the_next():
    assert REDACTOR.transform(["4111 1111", "1111 1111", "password:", "x1y2z3"])[1::2] == [
        "1111 1111",
        "x1y2z3",
    ]


def test_a_rule_may_name_an_escape():
    assert redact(RuleTagger(patterns={"X": r"a%3D\d+"}), ["é a%3D12&b"]) == ["é [X]&b"]


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.text(st.characters(max_codepoint=0x1F700, exclude_characters="\\"), max_size=12))
def test_json_in_a_text_stays_json(noise):
    text = json.dumps({"note": f"{noise}\nMaria Lopez\t{noise} jo@example.org\n"})
    note = json.loads(REDACTOR.transform(text))["note"]
    assert "\n[PER]\t" in note
    assert note.endswith("[EMAIL]\n")


def test_every_character_of_a_view_maps_back_to_its_own_source():
    sources = ["a", "%40", "e\u0301", r"\u00e9", "b", r"\ud83d\ude00", "&amp;", "\u00a0", "c"]
    original = "\u200b".join(sources)
    view = View(original)
    assert view.text == "a@ééb😀& c"
    assert [original[slice(*view.in_original(i, i + 1))] for i in range(9)] == sources


@pytest.mark.skipif(sys.platform == "win32", reason="it limits the processor's time")
def test_redaction_gets_through_hostile_text():
    """In quadratic time each of these would take minutes."""
    run_python(
        "import resource\n"
        "from sklearn_senna import Redactor, RuleTagger\n"
        "resource.setrlimit(resource.RLIMIT_CPU, (60, 60))\n"
        "redactor = Redactor(RuleTagger(patterns={'PER': '^x'}), patterns=True)\n"
        "for unit in ['1', 'a.', 'www.(', '\\u0301\\u0316', 'pwd=', 'sk-', 'PRIVATE KEY-----']:\n"
        "    redactor.transform(unit * (400_000 // len(unit)))\n"
        "for unit in ['pin|\\n---\\n', 'dob? 1 ', '(pwd) values(1', 'pwd: a b\\n']:\n"
        "    redactor.transform(unit * (400_000 // len(unit)))\n"
        "for unit in ['pin value=\"', '(\"pin\",\"', 'mysql -p', 'passphrase is ']:\n"
        "    redactor.transform(unit * (400_000 // len(unit)))\n"
    )
