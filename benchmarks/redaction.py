"""How many identifiers redaction hides, and how many harmless words, beside Presidio.

An identifier is hidden if none of its letters or digits is left, a title such as "Mr" aside. A
harmless word is one outside every marked span, and is hidden if any of its characters is.
"""

import gzip
import json
import re
from collections import defaultdict
from collections.abc import Callable
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

import sklearn_senna
from sklearn_senna.tags import Span, tags_to_spans

from .corpora import data_path
from .entities.labelled import as_labelled
from .measure import print_row
from .written import FOLDER as WRITTEN
from .written import read_written

ROWS = ("ours", "presidio", "kinds", "thresholds")
TITLE = re.compile(r"(?:(?:Mrs?|Ms|Miss|Dra?|Prof|Sir|Lord|Judge|Mme)\b\.?\s*)*")

_MAY_STAY = ("ORG", "LOC", "MAYBE")
_WORD = re.compile(r"[\u2e80-\u9fff]|[^\W_\u2e80-\u9fff]+")  # in Chinese, a character
_THRESHOLDS = (0.3, 0.1, 0.05, 0.02, 0.01, 0.005)

# Gives the spans to hide in each text. Each starts with its offsets.
Finder = Callable[[list[str]], list[list]]


class Case(NamedTuple):
    text: str
    spans: list[Span]  # all that is marked
    identifiers: list[Span]  # those that must not leak
    language: str = "en"


class Outcome(NamedTuple):
    """Whether each identifier, and each harmless word, was hidden."""

    identifiers: dict[Span, bool]
    harmless: dict[tuple[int, int], bool]


def privacy_cases(name: str, split: str) -> list[Case]:
    language = "es" if name == "meddocan" else "en"
    with gzip.open(data_path(f"privacy/{name}_{split}.jsonl.gz"), "rt", encoding="utf-8") as file:
        records = list(map(json.loads, file))
    return [
        Case(
            record["text"],
            [Span(*span) for span in record["spans"]],
            [Span(*span) for span in record["identifiers"]],
            language,
        )
        for record in records
    ]


def _invented_cases(split: str) -> list[Case]:
    return [
        Case(text, spans, [span for span in spans if span.label not in _MAY_STAY], language)
        for text, spans, language in read_written(WRITTEN / "redaction" / f"{split}.txt")
    ]


def _sentence_case(words: list[str], tags: list[str]) -> Case:
    """Make a text of one sentence, whose identifiers are the names of people."""
    starts = [0, *accumulate(len(word) + 1 for word in words)]
    text = " ".join(words)
    spans = [Span(starts[a], starts[b] - 1, label) for a, b, label in tags_to_spans(tags)]
    people = [s for s in spans if s.label in ("PER", "Person") and text[s.start : s.end] != "@"]
    return Case(text, spans, people)


def corpora(split: str) -> dict[str, list[Case]]:
    cases = {name: privacy_cases(name, split) for name in ("tab", "presidio", "meddocan")}
    cases["messages"] = _invented_cases(split)
    for name, corpus in as_labelled(split).items():
        cases[name] = list(map(_sentence_case, *corpus))
    return cases


def _covered(spans: list) -> set[int]:
    return {offset for start, end, *_ in spans for offset in range(start, end)}


def outcome(case: Case, found: list) -> Outcome:
    text, hidden, marked = case.text, _covered(found), _covered(case.spans)
    identifiers = {}
    for span in case.identifiers:
        offsets = range(TITLE.match(text, span.start, span.end).end(), span.end)
        identifiers[span] = all(offset in hidden for offset in offsets if text[offset].isalnum())
    words = (word.span() for word in _WORD.finditer(text))
    harmless = {
        word: not hidden.isdisjoint(range(*word))
        for word in words
        if marked.isdisjoint(range(*word))
    }
    return Outcome(identifiers, harmless)


def outcomes(find: Finder, cases: list[Case]) -> list[Outcome]:
    return list(map(outcome, cases, find([case.text for case in cases])))


def _percent(flags: list[bool]) -> str:
    return f"{100 * sum(flags) / len(flags):.1f}"


def summary(results: list[Outcome]) -> str:
    """Give the share of identifiers hidden and, in brackets, that of harmless words."""
    identifiers = [flag for result in results for flag in result.identifiers.values()]
    harmless = [flag for result in results for flag in result.harmless.values()]
    return f"{_percent(identifiers)} ({_percent(harmless)})"


def presidio_engine() -> object:
    """Give Presidio with its defaults, which are English and spaCy's en_core_web_lg."""
    import tldextract
    from presidio_analyzer import AnalyzerEngine

    # Or it fetches a list of domains.
    tldextract.extract = tldextract.TLDExtract(suffix_list_urls=(), cache_dir=None)
    return AnalyzerEngine()


def _presidio() -> Finder:
    engine = presidio_engine()
    return lambda texts: [
        [(result.start, result.end) for result in engine.analyze(text, "en")] for text in texts
    ]


def _print_scores(title: str, find: Finder, cases: dict[str, list[Case]]) -> None:
    print_row(title, *(summary(outcomes(find, corpus)) for corpus in cases.values()))


def _print_kinds(name: str, find: Finder, cases: list[Case]) -> None:
    by_kind, by_language = defaultdict(list), defaultdict(list)
    for case, result in zip(cases, outcomes(find, cases), strict=True):
        by_language[case.language].append(result)
        for span, is_hidden in result.identifiers.items():
            by_kind[span.label].append(is_hidden)
    for kind, flags in sorted(by_kind.items()):
        print_row(f"{name}: {kind}", _percent(flags), f"{sum(flags)} of {len(flags)}")
    if len(by_language) > 1:
        for language, results in sorted(by_language.items()):
            n_identifiers = sum(len(result.identifiers) for result in results)
            print_row(f"{name}: {language}", summary(results), f"of {n_identifiers}")


def run(names: list[str], split: str, n_seeds: int, folder: Path) -> None:
    cases = corpora(split)
    print_row(f"% hidden (harmless words), {split} split", *cases)
    if "ours" in names:
        _print_scores("Redactor()", sklearn_senna.Redactor().find, cases)
    if "presidio" in names:
        english = {
            name: [c for c in corpus if c.language == "en"] for name, corpus in cases.items()
        }
        del english["meddocan"]
        print_row("English texts only", *english)
        _print_scores("Redactor()", sklearn_senna.Redactor().find, english)
        _print_scores("Presidio", _presidio(), english)
    if "thresholds" in names:
        print_row("threshold", *cases)
        for threshold in _THRESHOLDS:
            _print_scores(str(threshold), sklearn_senna.Redactor(threshold=threshold).find, cases)
    if "kinds" in names:
        for name in "tab", "presidio", "meddocan", "messages":
            _print_kinds(name, sklearn_senna.Redactor().find, cases[name])
