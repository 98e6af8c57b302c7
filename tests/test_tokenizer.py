import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracles import small_tagger
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import CountVectorizer

from sklearn_senna import Tokenizer

TEXTS = ["Zoë sails to 北京 at dawn.", "", "Ünsailed sailors sail 🚢 on", "İzmir sailed on"] * 3


@pytest.mark.parametrize(
    "spaced",
    [
        "She| did|n't| go|,| we|'ll| wait| for| Orla|'s| boat|.",
        "Do|n’t| ask| O'Neill|!",
        "See| https://example.org/a?b=1|,| or| write| to| orla@example.org|.",
        "It| costs| $|1,250.50| at| 10:30|,| up| 3|%|.",
        "👩‍👩‍👧|👍🏽|🇭🇺|🇫🇷| ok",
        "cafe\u0301| नमस्ते| árvíztűrő",
        "我|在|Tarn|住|了|3|年|。",
        "(|U.S.|)| e-mail| #tag| @orla|...",
    ],
)
def test_words(spaced):
    assert Tokenizer()(spaced.replace("|", "")) == [part.strip() for part in spaced.split("|")]


@pytest.mark.parametrize("method", ["words", "whitespace", "characters"])
@settings(max_examples=150, derandomize=True, deadline=None)
@given(text=st.text(st.characters() | st.sampled_from("an't .@:/\n\u200d\u0301北")))
def test_nothing_is_lost_and_offsets_agree(method, text):
    tokenizer = Tokenizer(method)
    tokens = tokenizer(text)
    assert tokens == [text[start:end] for start, end in tokenizer.offsets(text)]
    assert "".join(tokens) == "".join(c for c in text if not (c.isspace() or c in "\u200b\ufeff"))
    assert [token for sentence in tokenizer.sentences(text) for token in sentence] == tokens


def test_sentences():
    text = 'Dr. Vennick paid 3.5 euros. "Why?" she asked.\n\nNo title\n\n好。走！'
    assert [" ".join(words) for words in Tokenizer().sentences(text)] == [
        "Dr. Vennick paid 3.5 euros .",
        '" Why ? " she asked .',
        "No title",
        "好 。",
        "走 ！",
    ]
    assert Tokenizer().sentences(["A cat. A dog", " "], offsets=True) == [
        [[(0, 1), (2, 5), (5, 6)], [(7, 8), (9, 12)]],
        [],
    ]


def test_script_offsets_are_characters():
    tokenizer = Tokenizer("script")
    assert tokenizer("Zoë北京, да") == ["Zoë", "北京", ",", "да"]
    assert tokenizer("? !") == ["?", "!"]
    assert tokenizer.offsets("Zoë北京, да") == [(0, 3), (3, 5), (5, 6), (7, 9)]


def test_word_pieces_spell_their_text():
    tokenizer = Tokenizer("wordpiece", vocabulary_size=60, lowercase=True)
    with pytest.raises(NotFittedError):
        tokenizer.transform(TEXTS)
    tokenizer = pickle.loads(pickle.dumps(tokenizer.fit(TEXTS)))
    text = "İzmir sailorsails Zoë 🛶"
    pieces, offsets = tokenizer(text), tokenizer.offsets(text)
    assert any(piece.startswith("##") for piece in pieces)
    assert set(pieces) - set(tokenizer.vocabulary_) == {"🛶"}
    assert tokenizer("s" * 300) == ["s" * 300]
    folded = text.replace("İ", "i").lower()
    assert [piece.removeprefix("##") for piece in pieces] == [folded[a:b] for a, b in offsets]


def test_a_tagger_segments_and_stays_fitted_through_clone():
    X, y = [list("北京很大"), list("我爱北京")] * 10, [list("BESS"), list("SSBE")] * 10
    tokenizer = clone(Tokenizer(small_tagger().fit(X, y)))
    assert tokenizer.fit_transform(["我爱北京", "北 京", ""]) == [
        ["我", "爱", "北京"],
        ["北", "京"],
        [],
    ]
    with pytest.raises(ValueError, match="must be a fitted tagger"):
        Tokenizer(small_tagger())("北京")


def test_options_and_use_in_a_vectoriser():
    tokenizer = Tokenizer(lowercase=True, stop_words="english", lemmas="en")
    assert tokenizer("The geese WERE sailing") == ["goose", "sail"]
    assert tokenizer.offsets("The geese") == [(4, 9)]
    vectorizer = clone(CountVectorizer(tokenizer=Tokenizer(), token_pattern=None))
    assert list(vectorizer.fit(["don't 北京"]).get_feature_names_out()) == ["do", "n't", "京", "北"]


@pytest.mark.parametrize(
    ("X", "message"),
    [
        ("one text", "not one string"),
        (["a", float("nan")], "document 1 of X is nan.*missing"),
        (np.array([["a"], ["b"]]), "table with one column"),
        ([b"a"], "Decode bytes"),
    ],
)
def test_bad_input(X, message):
    with pytest.raises(ValueError, match=message):
        Tokenizer().transform(X)


@pytest.mark.parametrize("text", ["« Oui. » Il part.", "„Ja.“ Er ging."])
def test_a_closing_quote_stays_with_its_sentence(text):
    assert list(map(len, Tokenizer().sentences(text))) == [4, 3]


def test_lines_as_sentences():
    assert Tokenizer(split_lines=True).sentences("a b\r\nc") == [["a", "b"], ["c"]]
    assert Tokenizer().sentences("a b\r\nc") == [["a", "b", "c"]]


def test_a_stop_word_that_can_never_match_is_pointed_out():
    with pytest.warns(UserWarning, match="""never match: \\["don't"\\]"""):
        Tokenizer(stop_words=["don't", "the", "mr."])("I don't")
