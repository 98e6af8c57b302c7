import re
import sys

import pytest
from oracles import run_python, small_tagger

from sklearn_senna import RuleTagger, distill, extract, load, presets, save

READY = RuleTagger(patterns=presets.PATTERNS)


def found(tagger, text, **options):
    return [(e.label, e.text) for e in extract(tagger, [text], **options)[0]]


@pytest.mark.parametrize(
    ("label", "text"),
    [
        ("EMAIL", "orla.v+boats@mail.example.org"),
        ("URL", "https://example.org/a_(b)?c=1"),
        ("PHONE", "+44 20 7946 0958"),
        ("PHONE", "(202) 555-0143"),
        ("IP", "192.0.2.17"),
        ("IP", "2001:db8::1"),
        ("CARD", "4111 1111 1111 1111"),
        ("IBAN", "GB82 WEST 1234 5698 7654 32"),
        ("DATE", "3 March 2021"),
        ("DATE", "2021-03-03"),
        ("MONEY", "$1,250.50"),
        ("PERCENT", "12.5%"),
    ],
)
def test_a_ready_pattern_matches_to_the_character(label, text):
    assert found(READY, f"Note ({text}), please.") == [(label, text)]


@pytest.mark.parametrize(
    "text", ["4111 1111 1111 1112", "GB82 WEST 1234 5698 7654 33", "1.2.3.456"]
)
def test_a_wrong_checksum_or_range_is_no_match(text):
    assert not {label for label, _ in found(READY, text)} & {"CARD", "IBAN", "IP"}


@pytest.mark.skipif(sys.platform == "win32", reason="it limits the processor's time")
def test_the_ready_patterns_get_through_hostile_text():
    """In quadratic time each of these would take hours."""
    code = (
        "import re, resource; from sklearn_senna import presets\n"
        "resource.setrlimit(resource.RLIMIT_CPU, (120, 120))\n"
        "for given in presets.PATTERNS.values():\n"
        "    for pattern in [given] if isinstance(given, str) else given:\n"
        "        for unit in 'a', '1', 'a.', 'a@', '1 ', '1,', ':', '(', '+1', 'www.(', '$':\n"
        "            re.findall(pattern, unit * 60_000)\n"
    )
    run_python(code)


def test_terms_match_whole_words_and_the_longest_wins():
    rules = RuleTagger(terms={"LOC": ["Tarn"], "ORG": ["Bank of Tarn", "AT&T"]})
    text = "Tarn's Bank  of Tarn, not Tarnmouth or tarn, rang AT & T."
    assert found(rules, text) == [("LOC", "Tarn"), ("ORG", "Bank  of Tarn"), ("ORG", "AT & T")]
    assert ("LOC", "tarn") in found(rules.set_params(lowercase=True), text)
    assert rules.predict([["Bank", "of", "Tarn", "fell"]])[0] == ["B-ORG", "I-ORG", "I-ORG", "O"]


def test_a_pattern_is_exact_inside_a_token():
    rules = RuleTagger(patterns={"PART": r"\d+"})
    assert extract(rules, ["Fit XK42b."])[0][0][:4] == (6, 8, "PART", "42")


def test_a_broken_pattern_is_named():
    with pytest.raises(ValueError, match=r"the pattern '\(a' of 'PART' is broken"):
        extract(RuleTagger(patterns={"PART": "(a"}), ["a"])


def test_rules_win_and_the_model_decodes_around_them(tagger, sample):
    words = next(w for w, tags in zip(*sample, strict=True) if tags[:2] == ["B-PER", "I-PER"])
    assert tagger.predict([words])[0][:2] == ["B-PER", "I-PER"]
    rules = RuleTagger(terms={"BOAT": [words[0]]}, tagger=tagger)
    pinned = tagger.predict([words], allowed=[["O"] + [None] * (len(words) - 1)])[0]
    assert rules.predict([words])[0] == ["B-BOAT", *pinned[1:]]


def test_saved_rules_need_no_file(tagger, tmp_path):
    (names := tmp_path / "boats.txt").write_text("Grey Heron\n")
    patterns = {"PIN": re.compile(r"pin \d+", re.IGNORECASE)}
    rules = RuleTagger(terms={"BOAT": names}, patterns=patterns, tagger=tagger)
    text = "She sailed the Grey Heron to Tarnmouth with PIN 44."
    expected = found(rules, text)
    assert {"BOAT", "PIN"} <= dict(expected).keys()
    save(rules, tmp_path / "rules.skops")
    names.unlink()
    assert found(load(tmp_path / "rules.skops"), text) == expected


def test_rules_can_teach():
    texts = [f"In {1800 + n}, {n} boats sailed." for n in range(100)]
    student = distill(RuleTagger(patterns={"YEAR": r"\d{4}"}), texts, student=small_tagger())
    assert found(student, "In 1850, 7 boats sailed.") == [("YEAR", "1850")]
