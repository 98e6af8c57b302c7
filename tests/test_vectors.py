import copy
import gzip
import pickle
import pickletools
import struct
import tracemalloc

import joblib
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from sklearn.base import BaseEstimator, clone
from sklearn.model_selection import GridSearchCV

from sklearn_senna.vectors import WordVectors

WORDS = ("tarn", "städt", "7")
VECTORS = np.array([[0.1, -2], [3, 0.25], [1e-5, 6]], np.float32)
GLOVE = "tarn 0.1 -2\nstädt 3 0.25\n7 1e-05 6\n"
TEXT = "3 2\n" + GLOVE


def binary(header="3 2", words=WORDS, vectors=VECTORS, end=b"\n", encoding="utf-8"):
    rows = (
        word.encode(encoding) + b" " + struct.pack(f"<{len(vector)}f", *vector) + end
        for word, vector in zip(words, vectors, strict=True)
    )
    return header.encode() + b"\n" + b"".join(rows)


@pytest.fixture
def load(tmp_path):
    def load(content, name="vectors", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return WordVectors.load(path, **options)

    return load


@pytest.fixture
def table():
    return WordVectors(WORDS, VECTORS)


def assert_is_sample(table):
    assert table.words == WORDS
    assert_array_equal(table.vectors, VECTORS, strict=True)
    assert not table.vectors.flags.writeable


FILES = {
    "word2vec text": TEXT.encode(),
    "glove": GLOVE.encode(),
    "fasttext": TEXT.replace("\n", " \n").encode(),
    "binary": binary(),
    "binary without line feeds": binary(end=b""),
    "crlf": TEXT.replace("\n", "\r\n").encode(),
    "byte-order mark": TEXT.encode("utf-8-sig"),
    "glove with byte-order mark": GLOVE.encode("utf-8-sig"),
    "no last newline": TEXT.rstrip().encode(),
    "blank lines": ("\n" + TEXT.replace("\n", "\n \t\n")).encode(),
    "tabs": TEXT.replace(" ", "\t").encode(),
    "aligned": TEXT.replace(" ", "   ").replace("\n", "\n ").encode(),
}


@pytest.mark.parametrize("kind", FILES)
def test_formats_are_recognised_by_content(load, kind):
    assert_is_sample(load(FILES[kind]))
    assert_is_sample(load(gzip.compress(FILES[kind]), "vectors.gz"))
    assert_is_sample(load(FILES[kind], max_words=9))
    assert load(FILES[kind], max_words=2).words == WORDS[:2]


@pytest.mark.parametrize("header", ["", "3 2\n"])
@pytest.mark.parametrize("word", ["new town", ". . .", "\xa0", "\x85", "a\u2028b", "#", '"', "\0"])
def test_the_last_fields_are_the_vector(load, header, word):
    table = load(f"{header}{word} 0.1 0.2\nfell 3 4\nnan 5 6\n")
    assert table.words == (word, "fell", "nan")
    assert_array_equal(table[word], np.float32([0.1, 0.2]))


def test_a_word_that_ends_in_a_number_draws_a_warning(load):
    with pytest.warns(UserWarning, match="line 1: .* read as 'route 66'") as caught:
        table = load("route 66 1 2\n" + GLOVE)
    assert table["route 66"].tolist() == [1, 2]
    assert caught[0].filename == __file__


@pytest.mark.parametrize(
    "content", ["a 1\nb 2\na 3\na 4\n", binary("4 1", "abaa", [[1], [2], [3], [4]])]
)
def test_a_repeated_word_keeps_its_first_vector(load, content):
    with pytest.warns(UserWarning, match="3: 'a' is repeated.* left out: 2") as caught:
        table = load(content)
    assert (table.words, table.vectors.tolist()) == (("a", "b"), [[1], [2]])
    assert caught[0].filename == __file__


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (GLOVE + "\nfell 1\n", "line 5: 'fell 1' has 1 numbers .* have 2"),
        ("fell 1\n" + GLOVE, "line 1: 'fell 1' has 1 numbers"),
        ("4 2\nfell 1\n" + GLOVE, "line 2: 'fell 1' has 1 numbers"),
        (GLOVE + "new town 1\n", "line 4: 'town' is not a number"),
        (GLOVE + "fell 1 0,5\n", "line 4: '0,5' is not a number"),
        (GLOVE + "fell 1 nan\n", "line 4: the vector of 'fell' holds NaN"),
        (GLOVE + "fell -inf 1\n", "line 4: the vector of 'fell'"),
        (GLOVE + "fell 1e60 1\n", "line 4: .* too large"),
        (binary(vectors=[[1, 2], [np.nan, 1], [3, 4]]), "word 2: the vector of 'städt'"),
        ("tarn,0.1,0.2\n", "line 1: .* Separate them with spaces"),
        ("4 2\n" + GLOVE, "ends after 3 words, but its header claims 4"),
        ("2 2\n" + GLOVE, "line 4: .* after the 2 words"),
        ("3 3\n" + GLOVE, "line 2: .* has 2 numbers .* have 3"),
        ("3 1\n" + GLOVE, "line 2: rows have 2 numbers, but the header claims 1"),
        (binary("4 2"), "ends after 3 words"),
        (binary("2 2"), "goes on after the 2 words"),
        (binary("3 1"), "word 2: .* header"),
        (binary("3 3"), "header"),
        (binary("999999999 65536"), "ends after 0 words"),
        (binary("99999999999999 300"), "line 1: the header claims 99999999999999 words"),
        ("3 9999999999\n" + GLOVE, "line 1: .* limits"),
        ("-3 2\n" + GLOVE, "line 1: .* limits"),
        ("", "holds no word vectors"),
        ("3 2\n", "holds no word vectors"),
        (TEXT.encode("latin-1"), "line 3: byte 0xe4 .* encoding="),
        (binary(encoding="latin-1"), "word 2: .* encoding="),
        (struct.pack("<3i", 793712314, 12, 300), r"fastText model.*\.vec"),
        (gzip.compress(TEXT.encode(), mtime=0), "gzipped"),
        (pickle.dumps({}), "a pickle"),
        (b"PK\x03\x04", "zip archive"),
        (b"PAR1\x15\x04\xff", "a Parquet file"),
    ],
)
def test_a_broken_file_is_refused_with_its_place(load, content, message):
    with pytest.raises(ValueError, match=f"vectors.*{message}"):
        load(content)


def test_a_file_with_no_line_ends_is_refused(load):
    with pytest.raises(ValueError, match="line 1: the line has over"):
        load("a " * 2**22)


def test_a_cut_file_is_refused_wherever_it_is_cut(load):
    for name, whole in [("v.bin", binary(end=b"")), ("v.gz", gzip.compress(GLOVE.encode()))]:
        for length in range(len(whole)):
            with pytest.raises(ValueError, match=name):
                load(whole[:length], name)


def test_encodings(load):
    assert_is_sample(load(TEXT.encode("latin-1"), encoding="latin-1"))
    assert_is_sample(load(TEXT.encode("utf-16"), encoding="utf-16"))
    assert_is_sample(load(binary(encoding="latin-1"), encoding="latin-1"))


@settings(max_examples=300, deadline=None, database=None)
@given(st.sampled_from(list(FILES.values())), st.integers(0, 40), st.binary(max_size=4))
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_damaged_file_gives_a_sound_table_or_names_itself(tmp_path_factory, whole, at, damage):
    path = tmp_path_factory.getbasetemp() / "damaged"
    path.write_bytes(whole[:at] + damage + whole[at + 1 :])
    try:
        is_sound = np.isfinite(WordVectors.load(path).vectors).all()
    except ValueError as error:
        is_sound = str(error).startswith(str(path))
    assert is_sound


@pytest.mark.parametrize("name", ["v.bin", "v.txt"])
def test_loading_takes_little_more_memory_than_the_array(tmp_path, name):
    vectors = np.random.default_rng(0).integers(-9, 9, (8000, 400)).astype(np.float32)
    WordVectors(map(str, range(len(vectors))), vectors).save(tmp_path / name)
    tracemalloc.start()
    table = WordVectors.load(tmp_path / name)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert_array_equal(table.vectors, vectors)
    assert peak < 1.6 * vectors.nbytes


@pytest.mark.parametrize("name", ["v.txt", "v.vec.gz", "v.bin", "v.BIN.gz"])
@pytest.mark.parametrize("width", [1, 2, 1000])
def test_saving_is_exact(tmp_path, name, width):
    vectors = np.random.default_rng(width).normal(size=(3, width)).astype(np.float32)
    WordVectors(WORDS, vectors).save(tmp_path / name)
    table = WordVectors.load(tmp_path / name)
    assert table.words == WORDS
    assert_array_equal(table.vectors, vectors)


def test_the_saved_format_follows_the_name_unless_given(tmp_path, table):
    table.save(tmp_path / "a.bin.gz")
    table.save(tmp_path / "b.txt", binary=True)
    table.save(tmp_path / "c.bin", binary=False)
    assert gzip.decompress((tmp_path / "a.bin.gz").read_bytes()) == binary()
    assert (tmp_path / "b.txt").read_bytes() == binary()
    assert b"\nst\xc3\xa4dt 3 0.25\n" in (tmp_path / "c.bin").read_bytes()


@pytest.mark.parametrize(
    ("word", "is_binary"),
    [("new town", True), ("", True), ("", False), ("a\nb", False), ("a ", False), ("\ud800", True)],
)
def test_a_word_that_the_format_cannot_hold_leaves_the_old_file(tmp_path, word, is_binary):
    path = tmp_path / "v"
    path.write_text("old")
    with pytest.raises(ValueError, match=r"word 1, .* cannot be written"):
        WordVectors(["a", word], [[1], [2]]).save(path, binary=is_binary)
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]


def test_it_is_a_container_of_exact_words(table):
    assert (len(table), table.n_dimensions, tuple(table)) == (3, 2, WORDS)
    assert "tarn" in table
    assert "Tarn" not in table
    assert table["städt"].tolist() == [3, 0.25]
    with pytest.raises(KeyError, match="Tarn"):
        table["Tarn"]


def test_it_is_immutable():
    vectors = VECTORS.copy()
    table = WordVectors(np.array(WORDS), vectors)
    vectors[:] = 0
    table.lookup(WORDS)[0][:] = 0
    with pytest.raises(ValueError, match="read-only"):
        table["tarn"][0] = 0
    with pytest.raises(AttributeError):
        table.vectors = vectors
    assert_is_sample(table)


@pytest.mark.parametrize(
    ("words", "vectors", "message"),
    [
        ("ab", [[1], [2]], "list of str"),
        (["a", 7], [[1], [2]], "word 1 is 7"),
        ({"a", "b"}, [[1], [2]], "no order"),
        (["a", "b", "a"], [[1], [2], [3]], "words 0 and 2 are both 'a'"),
        (["a", "b"], [[1]], r"2 words .* shape \(1, 1\)"),
        (["a", "b"], [1, 2], "shape"),
        ([], np.zeros((0, 2)), "at least one word"),
        (["a", "b"], [[1], [2, 3]], "one length"),
        (["a", "b"], [[1, 1], [np.inf, -np.inf]], "word 1, 'b', holds NaN"),
        (["a", "b"], [[1], [1e60]], "word 1, 'b', .* too large"),
    ],
)
def test_bad_tables_are_refused(words, vectors, message):
    with pytest.raises(ValueError, match=message):
        WordVectors(words, vectors)


def test_bad_arguments_are_refused(load, table, tmp_path):
    with pytest.raises(ValueError, match="max_words must be"):
        load(TEXT, max_words=0)
    with pytest.raises(ValueError, match="binary must be"):
        table.save(tmp_path / "v", binary="no")
    with pytest.raises(ValueError, match="n must be"):
        table.most_similar("tarn", n=-1)
    with pytest.raises(ValueError, match="put one word in a list"):
        table.lookup("tarn")
    with pytest.raises(ValueError, match="word 1 is None"):
        table.lookup(["tarn", None])


def test_lookup_prefers_the_exact_word_to_its_lower_case_form():
    table = WordVectors(["May", "may", "Orla"], [[1], [2], [3]])
    matrix, found = table.lookup(["May", "MAY", "orla", "", "Orla"])
    assert_array_equal(matrix, np.float32([[1], [2], [0], [0], [3]]), strict=True)
    assert_array_equal(found, np.array([True, True, False, False, True]), strict=True)
    assert [array.shape for array in table.lookup([])] == [(0, 1), (0,)]


def test_most_similar_ranks_the_other_words_by_cosine():
    table = WordVectors(list("abcde"), [[2, 0], [-1, 0], [30, 40], [0, 0], [1e30, 0]])
    assert table.most_similar("A") == [("e", 1), ("c", 0.6), ("d", 0), ("b", -1)]
    assert table.most_similar("d", n=2) == [("a", 0), ("b", 0)]
    with pytest.raises(KeyError, match="z"):
        table.most_similar("z")


class Holder(BaseEstimator):
    def __init__(self, word_vectors=None):
        self.word_vectors = word_vectors

    def fit(self, X):
        return self

    def score(self, X):
        return len(self.word_vectors)


def test_it_is_never_copied(table):
    assert clone(Holder(table)).word_vectors is table
    assert clone(Holder([table])).word_vectors[0] is table
    assert copy.deepcopy([table])[0] is table
    assert copy.copy(table) is table


def test_it_can_be_a_searched_parameter(table):
    grid = {"word_vectors": [WordVectors(["a"], [[1]]), table]}
    search = GridSearchCV(Holder(), grid, cv=2).fit([[0], [1]])
    assert search.best_params_["word_vectors"] is table
    assert search.cv_results_["param_word_vectors"][1] is table


def test_its_pickle_names_no_private_module(table):
    data = pickle.dumps(table)
    names = {text for _, text, _ in pickletools.genops(data) if "senna" in str(text)[:20]}
    assert names == {"sklearn_senna.vectors"}
    assert_is_sample(pickle.loads(data))
    odd = WordVectors(["", "\0", "\ud800"], VECTORS)
    assert pickle.loads(pickle.dumps(odd)).words == odd.words


def test_a_newer_format_is_refused(table):
    state = table.__getstate__() | {"format_version": 99}
    with pytest.raises(ValueError, match=r"WordVectors was saved in format 99.*Upgrade"):
        WordVectors.__new__(WordVectors).__setstate__(state)


def test_joblib_maps_it_without_a_copy(tmp_path, table):
    joblib.dump(table, tmp_path / "v.joblib")
    mapped = joblib.load(tmp_path / "v.joblib", mmap_mode="r")
    assert_is_sample(mapped)
    assert isinstance(mapped.vectors.base, np.memmap)
    assert_array_equal(mapped.lookup(["Tarn", "fell"])[0], [VECTORS[0], [0, 0]])


@pytest.mark.parametrize(
    ("name", "shape"),
    [
        ("formats/glove_50d.txt", (76, 50)),
        ("formats/word2vec_10d.txt", (1750, 10)),
        ("formats/fasttext_10d.vec", (1762, 10)),
        ("formats/word2vec_10d.bin", (2747, 10)),
        ("en_150k_300d.bin.gz", (150_000, 300)),
    ],
)
def test_published_files(data_dir, name, shape):
    table = WordVectors.load(data_dir / "vectors" / name)
    assert table.vectors.shape == shape
    assert "the" in table


@pytest.mark.parametrize("name", ["table.txt", "table.bin", "table.txt.gz", "table.bin.gz"])
def test_gensim_reads_what_save_writes(name, tmp_path):
    models = pytest.importorskip("gensim.models")
    WordVectors(WORDS, VECTORS).save(tmp_path / name)
    theirs = models.KeyedVectors.load_word2vec_format(str(tmp_path / name), binary=".bin" in name)
    assert theirs.index_to_key == list(WORDS)
    assert_array_equal(theirs.vectors, VECTORS)
