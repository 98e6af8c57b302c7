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
        ("Attached: Lease_Agreement_Thomas_Whitfield.pdf", "Attached: Lease_Agreement_[PER].pdf"),
        ("File JohnSmith_CV.docx was rejected", "File [PER]_CV.docx was rejected"),
        ("See Quarterly_Report_Final.pdf.", "See Quarterly_Report_Final.pdf."),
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
        (
            "Plots nos. 260, 45, 119/5 and 425 were taken, as in [2001] 3 WLR 206.",
            "260 45 119 425 206",
        ),
        ("GPS Position: 47 deg 36' 41.20\" N, 122 deg 19' 12.75\" W", "47 36 41 122 19 75"),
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


@pytest.mark.parametrize(
    ("text", "secrets", "kept"),
    [
        ("password: correct horse battery\nport: 80", ["horse", "battery"], ["port: 80"]),
        ("  db.password = my dog has fleas # old", ["dog", "fleas"], ["# old"]),
        ("password=thunder mode=quick", ["thunder"], ["mode=quick"]),
        (
            "Now please type the password: thunder and press the key",
            ["thunder"],
            ["and press the key"],
        ),
        ("passphrase: >\n    purple monkey\n    dish\nport: 80", ["monkey", "dish"], ["port: 80"]),
        ("| n | password |\n|---|---|\n| 1 | thunder |\n| 2 | window |", ["thunder", "window"], []),
        (" n | password\n---+---------\n 1 | thunder\n\nso it goes", ["thunder"], ["so it goes"]),
        (
            "INSERT INTO t (n,password,dob) VALUES (1,'thunder','1980-02-03'),\n(2,'window',NULL);",
            ["thunder", "window", "1980"],
            ["NULL"],
        ),
        ("10:01 A: And your date of birth?\n10:02 B: it's 14/03/1988", ["1988"], ["10:02"]),
        ("When is the meeting?\n14/03/2031", [], ["14/03/2031"]),
        ("Reach me at jane dot doe at example dot com", ["jane", "example"], ["Reach me at"]),
        ("Server=db;Pwd=my;\nI forgot my keys.", ["=my"], ["my keys"]),
    ],
)
def test_a_key_gives_away_its_whole_value_wherever_that_stands(text, secrets, kept):
    (hidden,) = Redactor().transform([text])
    assert [secret for secret in secrets if secret in hidden] == []
    assert [words for words in kept if words not in hidden] == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("My passphrase is tall green kettle. Keep it.", "My passphrase is [SECRET]. Keep it."),
        ("the seed phrase was able about above absent", "the seed phrase was [SECRET]"),
        ("That phrase is used far too often.", "That phrase is used far too often."),
    ],
)
def test_a_secret_of_plain_words_goes_whole(text, expected):
    assert Redactor().transform([text]) == [expected]


@pytest.mark.parametrize("password", ["'kettle'", "'open sesame'"])
@pytest.mark.parametrize(
    "frame",
    [
        "mysqldump --quick -pVALUE shop > all.sql",
        "redis-cli -h cache -a VALUE ping",
        "define('DB_PASSWORD', VALUE);",
        "- name: DB_PASSWORD\n  value: VALUE",
        "<add key='SmtpPassword' value=VALUE/>",
    ],
)
def test_a_password_in_a_command_or_a_setting(frame, password):
    (hidden,) = Redactor().transform([frame.replace("VALUE", password)])
    assert "[SECRET]" in hidden
    assert not any(word in hidden for word in password.strip("'").split())


def test_a_question_is_a_clue_within_its_record_alone():
    question, answer = {"content": "What is your date of birth?"}, {"content": "14/03/1988"}
    assert Redactor().transform([{"turns": [question, answer]}]) == [
        {"turns": [question, {"content": "[BIRTH_DATE]"}]}
    ]
    assert Redactor().transform([question, answer]) == [question, answer]


@pytest.mark.parametrize(
    ("record", "expected"),
    [
        ({"recovery_phrase": "able about above absent"}, {"recovery_phrase": "[SECRET]"}),
        ({"name": "db_password", "value": "a b c"}, {"name": "db_password", "value": "[SECRET]"}),
        ({"device_id": "9774d56d682e549c"}, {"device_id": "[ID]"}),
        ({"geo": [51.5073, -0.1277]}, {"geo": ["[COORDINATES]", "[COORDINATES]"]}),
        ({"coordinates": [120, 48.5]}, {"coordinates": [120, 48.5]}),
    ],
)
def test_a_key_gives_away_a_value_that_looks_harmless(record, expected):
    assert Redactor().transform([record]) == [expected]
