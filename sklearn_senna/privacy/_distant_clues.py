"""Values whose key stands apart from them: as a table's heading, a setting's name or prose."""

import re
from collections.abc import Iterator
from itertools import cycle

from ._clues import Value, value_at

# What parts the records of a batch when they are joined. No answer is sought across it.
RECORD_SEPARATOR = "\n\0\0\n"

# A table as Markdown or a database's shell prints it: the headings, a rule, and the rows.
_RULE = re.compile(r"\n[|+ :]{0,3}---[-|+ :]*+(?=\r?\n)")
_ROW = re.compile(r"\r?\n([^\n|]*+\|[^\n]*+)")
_CELL = re.compile(r" *+([^|]*+)(?:\||$)")
_INSERT = re.compile(r"\((?P<columns>[\w`\", \n]{3,2000}+)\)\s{1,20}(?:VALUES|values)")
_INSERTED_VALUE = re.compile(
    r"[\s(),]{1,40}+(?:'((?:[^'\0]|'')*+)'|(-?[\d.]++|(?i:null|true|false)))"
)

_QUESTION_MARK = re.compile(r"\?(?<=\w\?)\s")
_LONGEST_KEY = 32
_LONGEST_ANSWER = 150  # in characters, with the time and the speaker's name before it
_WORD_BEFORE_DIGIT = re.compile(r"(?<![^\s\"])(?=[^\s\d]{0,12}+ ?\d)[^\s\"]")
_IS_ANSWER = re.compile(r"(?!\W?\d\d?:\d\d)\D*\d").match  # it has a digit, and is no time of day

# A setting whose name is itself a value: name: DB_PASSWORD, value: x; or define("PIN", "x").
_NAMED_VALUE = re.compile(r"""value["']?[:=] ?(?:(["'])([^\n\0]{1,200}?)\1)?""")
_NAME_BEFORE = re.compile(r"""[\s,"']{1,40}+([\w .-]{2,32}+)""")  # it reads backwards
_TWO_ARGUMENTS = re.compile(r"""\((["'])([\w .-]{2,32}+)\1, ?(["'])([^\n\0]{1,200}?)\3\)""")

# Plain words up to the next punctuation. A wallet's seed phrase has as many as 24.
_PHRASE = re.compile(r"phrase (?:is|was) ([^\W_]{1,20}+(?: [^\W_]{1,20}+){2,30}+)")


def _in_printed_tables(text: str) -> Iterator[Value | None]:
    """Search the cells of tables whose columns are parted by bars."""
    done = 0
    for rule in _RULE.finditer(text):
        if rule.start() <= done:
            continue
        done = rule.end()
        headings = text[text.rfind("\n", 0, rule.start()) + 1 : rule.start()].split("|")
        keys = [heading.strip()[-_LONGEST_KEY:] for heading in headings]
        while row := _ROW.match(text, done):
            for key, cell in zip(keys, _CELL.finditer(text, *row.span(1)), strict=False):
                if content := cell[1].rstrip():
                    yield value_at(text, key, cell.start(1), cell.start(1) + len(content))
            done = row.end()


def _in_inserts(text: str) -> Iterator[Value | None]:
    """Search the rows of SQL's INSERT statements."""
    for statement in _INSERT.finditer(text):
        done = statement.end()
        for key in cycle(statement["columns"].split(",")):
            if not (value := _INSERTED_VALUE.match(text, done)):
                break
            done = value.end()
            yield value_at(text, key, *value.span(value.lastindex or 0))


def _in_answers(text: str) -> Iterator[Value | None]:
    """Search what follows a question that ends in a key. Only a value with a digit counts."""
    for mark in _QUESTION_MARK.finditer(text):
        question = text[max(mark.start() - _LONGEST_KEY, 0) : mark.start()].rpartition("\n")[2]
        answer = text[mark.end() - 1 : mark.end() + _LONGEST_ANSWER].partition(RECORD_SEPARATOR)[0]
        for word in _WORD_BEFORE_DIGIT.finditer(answer):
            value = value_at(text, question, mark.end() - 1 + word.start())
            if value and _IS_ANSWER(text, *value[:2]):
                yield value


def _in_settings(text: str) -> Iterator[Value | None]:
    """Search settings that are written as a name beside a value."""
    for value in _NAMED_VALUE.finditer(text):
        if name := _NAME_BEFORE.match(text[max(value.start() - 72, 0) : value.start()][::-1]):
            extent = value.span(2) if value[2] else (value.end(),)
            yield value_at(text, name[1][::-1], *extent)
    for call in _TWO_ARGUMENTS.finditer(text):
        yield value_at(text, call[2], *call.span(4))


def _in_sentences(text: str) -> Iterator[Value | None]:
    """Search such sentences as "my passphrase is tall green kettle", which read as plain prose."""
    for phrase in _PHRASE.finditer(text):
        key = text[max(phrase.start(1) - _LONGEST_KEY, 0) : phrase.start(1)]
        yield value_at(text, key, *phrase.span(1))


def distant_values(text: str) -> Iterator[Value]:
    """Give each value that a key gives away from some distance."""
    for search in _in_printed_tables, _in_inserts, _in_answers, _in_settings, _in_sentences:
        yield from filter(None, search(text))
