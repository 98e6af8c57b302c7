import json

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sklearn_senna import Redactor, RuleTagger, restore

NAMES = ["Maria Lopez", "Juan Lopez", "M. Lopez", "J. Lopez", "Lopez", "Tam"]
REDACTOR = Redactor(RuleTagger(terms={"PER": NAMES}), patterns=True)


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["Tam met Maria Lopez", "Lopez, LOPEZ"], ["[PER_1] met [PER_2]", "[PER_2b], [PER_2c]"]),
        (["Lopez is Maria Lopez"], ["[PER_1b] is [PER_1]"]),
        (["Maria Lopez, Juan Lopez, J. Lopez, Lopez"], ["[PER_1], [PER_2], [PER_2b], [PER_3]"]),
        (["Maria Lopez", "Juan Lopez: Lopez"], ["[PER_1]", "[PER_2]: [PER_2b]"]),
        (["415-555-0134, (415) 555 0134, 415-555-0135"], ["[PHONE_1], [PHONE_1b], [PHONE_2]"]),
    ],
)
def test_one_person_has_one_number(texts, expected):
    safe, mapping = REDACTOR.pseudonymize(texts)
    assert safe == expected
    assert restore(safe, mapping) == texts


def test_a_conversation_goes_on_with_the_same_numbers():
    _, first = REDACTOR.pseudonymize(["Maria Lopez"])
    safe, second = REDACTOR.pseudonymize(["Tam, Lopez, Maria Lopez, [PER_1]"], first)
    assert safe == ["[PER_2], [PER_1b], [PER_1], [LITERAL_1]"]
    assert first == {"[PER_1]": "Maria Lopez"}
    assert restore(safe, json.loads(json.dumps(second))) == ["Tam, Lopez, Maria Lopez, [PER_1]"]


def test_a_placeholder_is_known_as_a_service_rewrites_it():
    mapping = {"[PER_1]": "Orla", "[PER_1b]": r"\1", "[PER_10]": "Tam", "[BIRTH_DATE_1]": "1.2.70"}
    answer = r"[per_1], PER_10's, **Per_1B**, \[BIRTH\_DATE\_1\], [PER 1], [PER_7], SUPER_1, per 1"
    assert restore(answer, mapping) == r"Orla, Tam's, **\1**, 1.2.70, Orla, [PER_7], SUPER_1, per 1"


PIECES = [*NAMES, *"[]_\\ 1b\n", "PER", "[PER_1]", "per_2", "[LITERAL_1]", "a@b.org", "%20"]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=10).map("".join), max_size=3))
def test_any_texts_come_back_exactly(texts):
    first, mapping = REDACTOR.pseudonymize(texts[:1])
    rest, mapping = REDACTOR.pseudonymize(texts[1:], mapping)
    assert restore(first + rest, mapping) == texts


def test_records_and_tables_come_back_with_their_numbers():
    records = [{"who": "Tam", "phone": 4155552671, "fax": "4155552671", "to": {"a@b.org": [1]}}]
    safe, mapping = REDACTOR.pseudonymize(records)
    assert safe == [
        {"who": "[PER_1]", "phone": "[PHONE_1]", "fax": "[PHONE_1b]", "to": {"[EMAIL_1]": [1]}}
    ]
    assert restore(safe, mapping) == records
    frame = pd.DataFrame(records)
    pd.testing.assert_frame_equal(restore(*REDACTOR.pseudonymize(frame)), frame)


@pytest.mark.parametrize("mapping", [["[PER_1]"], {"Orla": "[PER_1]"}, {"[PER_1]": None}])
def test_what_is_no_mapping_is_refused(mapping):
    with pytest.raises(ValueError, match="mapping must"):
        restore(["[PER_1]"], mapping)
