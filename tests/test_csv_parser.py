import csv
import io
import random

import pytest

from sklearn_senna.io._csv_parser import CsvParser, header_separator


def parse(text, separator=","):
    return list(CsvParser("t.csv", separator).rows(io.StringIO(text, newline="")))


@pytest.mark.parametrize("separator", ",;|")
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
def test_reads_what_the_csv_module_writes_and_can_write_it_again(separator, quoting):
    pick = random.Random(0)
    pieces = ["a", "é", " ", '"', separator, "\n", "\r\n", "'"]
    table = [
        ["".join(pick.choices(pieces, k=pick.randrange(5))) for _ in range(3)] for _ in range(300)
    ]
    file = io.StringIO(newline="")
    csv.writer(file, delimiter=separator, quoting=quoting).writerows(table)
    rows = parse(file.getvalue(), separator)
    assert [row.cells for row in rows] == table
    assert "".join(separator.join(row.written) + row.ending for row in rows) == file.getvalue()
    write = CsvParser("", separator).write_cell
    again = "".join(separator.join(map(write, cells)) + "\n" for cells in table)
    assert list(csv.reader(io.StringIO(again, newline=""), delimiter=separator)) == table


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('a\tb\n"\tO\n\nx\tO\n"\tO\n', [['"', "O"], [""], ["x", "O"], ['"', "O"]]),
        ('a\tb\n"Big" news\tx\n', [['"Big" news', "x"]]),
        ('a\tb\n"Big\tnews\nscreen 5"\tfine\n', [['"Big', "news"], ['screen 5"', "fine"]]),
        ('a\tb\nx\t"one\n\ntwo"\n"3\n4"\ty', [["x", "one\n\ntwo"], ["3\n4", "y"]]),
    ],
)
def test_between_tabs_a_quote_may_be_text(text, expected):
    assert [row.cells for row in parse(text, "\t")[1:]] == expected


def test_rows_know_their_first_line_and_have_no_limit_on_a_cell():
    rows = parse(f'a,"b\nc"\n{"x" * 200_000},"{"y" * 200_000}"\n')
    assert [(row.line, len(row.cells[1])) for row in rows] == [(1, 3), (3, 200_000)]


@pytest.mark.parametrize("row", ['1,"open\n2,x\n', '1,"a"b\n'])
def test_a_broken_quote_is_placed(row):
    with pytest.raises(ValueError, match=r"t\.csv, line 2: this is no valid CSV"):
        parse(f"id,text\n{row}")


def test_a_header_shows_its_separator():
    assert header_separator('"a,b,c"; text\n', lambda cells: "text" in cells) == ";"
    assert header_separator('A "title\n', lambda cells: "text" in cells) is None
