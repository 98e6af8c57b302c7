"""Redaction with its defaults: the ready tagger, the patterns and the clues together."""

import pytest

from sklearn_senna import Redactor, redact


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Maria Lopez wrote from Paris to jo@example.org on 3 May.",
            "[PER] wrote from [LOC] to [EMAIL] on 3 May.",
        ),
        ("Nora Quillan-Tressick called.", "[PER] called."),
        ("my name is kim min-jun", "my name is [PER]"),
        ("My name is Anne-Marie van der Harlow.", "My name is [PER]."),
        ("Dear Maria Hope,\nIt is late.\nThanks, Hope", "Dear [PER],\nIt is late.\nThanks, [PER]"),
        ("PATIENT: ABDULLAHI, AMINA\nDOB: 11-SEP-1968", "PATIENT: [PER]\nDOB: [BIRTH_DATE]"),
        ("Will Baker called. Will you call back?", "[PER] called. Will you call back?"),
        (r'body={"content": "Hi,\nMaria Lopez here."}', r'body={"content": "Hi,\n[PER] here."}'),
        ("email=kofi.mensah%40example.com", "email=[EMAIL]"),
        ("请发邮件到tam@example.org谢谢你", "请发邮件到[EMAIL]谢谢你"),
        ("卡号4111111111111111已付", "卡号[CARD]已付"),
        ("전화는 415-555-0134입니다", "전화는 [PHONE]입니다"),
        ("Tel415-555-0134", "Tel[PHONE]"),
        ("Room 12 020 7946 0958", "Room 12 [PHONE]"),
    ],
)
def test_the_details_go_and_the_rest_stays(text, expected):
    assert redact(None, [text]) == [expected]


@pytest.mark.parametrize(
    ("text", "details"),
    [
        (
            "SSN 536-22-8726, password hunter2!x, DOB 11/02/1970, "
            "at 14 Marlowe Road, Leeds LS6 2QT",
            "536 8726 hunter !x 1970 14 Marlowe Road Leeds LS6 2QT",
        ),
        (
            "Merci de transmettre le dossier de M. Mamadou N'Diaye à Chloé.",
            "Mamadou N' Diaye Chloé",
        ),
    ],
)
def test_no_part_of_a_detail_is_left(text, details):
    (redacted,) = redact(None, [text])
    assert [part for part in details.split() if part in redacted] == []


@pytest.mark.parametrize(
    "text",
    ["On 01.02.2024 10:30 it ran.", "01/02/2024-03/02/2024", "face::add", "app version 4.12.0.1"],
)
def test_look_alikes_stay(text):
    assert redact(None, [text]) == [text]


def test_a_record_keeps_its_harmless_fields_and_a_table_its_headings(senna):
    harmless = {"id": 1042, "status": "Open", "total": 250, "created_at": "2024-03-01T10:00:00Z"}
    assert Redactor().transform(harmless | {"name": "Xolani Ng"}) == harmless | {"name": "[PER]"}
    header = "Name,City,Order Total,Notes\n"
    assert senna("redact", "--input-format", "csv", stdin=f"{header}Jo Tan,Leeds,12,none\n") == (
        f"{header}[PER],[LOC],12,none\n"
    )


def test_a_tables_first_row_may_be_data(senna):
    rows = "John Smith,Leeds,jo@example.org\nMary Jones,Paris,mary@example.org\n"
    hidden = senna("redact", "--input-format", "csv", stdin=rows)
    assert hidden.splitlines() == ["[PER],[LOC],[EMAIL]"] * 2


def test_a_name_is_hidden_in_a_files_name():
    assert "smith" not in redact(None, ["John Smith sent cv_john_smith.pdf"])[0]
