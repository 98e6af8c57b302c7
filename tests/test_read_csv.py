import io

import pandas as pd
import pytest

from sklearn_senna.io import read_csv

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

CLEAN = "Sentence #,Word,POS,Tag\n10,NA,NNP,B-org\n,None,NN,O\n2,Köln,NNP,B-geo\n"
READ = ([["NA", "None"], ["Köln"]], [["B-org", "O"], ["B-geo"]])


@pytest.fixture
def read(tmp_path):
    def write_and_read(content, **options):
        path = tmp_path / "train.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_csv(path, **options)

    return write_and_read


SAVED_FORMS = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "padded": CLEAN.replace(",", " , "),
    "quoted": '"' + CLEAN.replace(",", '","').replace("\n", '"\n"')[:-1],
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n").rstrip(),
    "letter case": CLEAN.replace("Sentence #,Word,POS,Tag", "SENTENCE_ID,token,pos,Label"),
    "id on every row": CLEAN.replace("\n,", "\n10,"),
    "empty rows": CLEAN.replace("\n", "\n\n,,,\n"),
    "empty last columns": CLEAN.replace("\n", ",,\n"),
    "title": 'sep=,\nWords; "tagged,,,\n\n' + CLEAN,
    "joined files": CLEAN.replace("2,", "Sentence #,Word,POS,Tag\n2,"),
    "no ids": "tag;word\nB-org;NA\nO;None\n;\nB-geo;Köln\n",
}


@pytest.mark.parametrize("form", SAVED_FORMS)
def test_saved_forms_read_as_the_clean_file(read, form):
    assert read(SAVED_FORMS[form]) == READ


def test_quotes_and_separators_are_tokens(read):
    assert read('word,tag\n",",O\n"""",O\n;,O\n')[0] == [[",", '"', ";"]]
    assert read('word\ttag\n"\tO\nHi\tO\n"\tO\n')[0] == [['"', "Hi", '"']]
    assert read('word\ttag\n""""\tO\n')[0] == [['"']]


def test_columns_by_heading_or_position(read):
    content = "Satz|Wort|Art|Name\n1|Köln||B-geo\n"
    expected = ([[{"word": "Köln", "pos": None}]], [["B-geo"]])
    assert read(content, word="wort", tag="Name", columns={"pos": "Art"}, separator="|") == expected
    assert read(content, word=1, tag=-1, columns={"pos": 2}, separator="|", header=True) == expected
    assert read(CLEAN, columns="all")[0][1] == [{"word": "Köln", "POS": "NNP"}]
    assert read(CLEAN, tag=None) == (READ[0], None)
    assert read(CLEAN, tag="pos")[1] == [["NNP", "NN"], ["NNP"]]
    assert read(CLEAN.partition("\n")[2], header=False, sentence=0) == READ


def test_groups(read):
    assert read(CLEAN, return_groups=True)[2].tolist() == [0, 1]
    content = "doc_id,sentence_id,word,tag\na,1,x,O\na,2,y,O\nb,2,z,O\n,2,z,O\n"
    X, _, groups = read(content, return_groups=True)
    assert (X, groups.tolist()) == ([["x"], ["y"], ["z", "z"]], [0, 0, 1])
    marked = "word,tag\n-DOCSTART-,O\nx,O\n\ny,O\n-DOCSTART-,O\nz,O\n"
    assert read(marked, return_groups=True)[2].tolist() == [0, 0, 1]


def test_no_rows(read):
    assert read("") == read("word,tag\n") == read_csv(pd.DataFrame()) == ([], [])


def test_doubtful_tables_draw_a_warning(read):
    with pytest.warns(UserWarning, match=r"line 3: the tag is empty.*such rows: 1"):
        assert read(CLEAN.replace(",O", ","))[1][0] == ["B-org", None]
    with pytest.warns(UserWarning, match="line 5: the sentence id '10' comes back"):
        assert len(read(CLEAN + "10,left,VBD,O\n")[0]) == 3
    with pytest.warns(UserWarning, match="line 4: the sentence id '10' comes back"):
        assert read(CLEAN.replace("2,", "10,")) == READ
    with pytest.warns(UserWarning, match="all 300 rows are read as one sentence"):
        assert len(read("Satz,word,tag\n" + "1,a,O\n" * 300)[0]) == 1


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (CLEAN.encode("latin-1"), {}, "line 4: byte 0xf6.*encoding="),
        ("Orla,B-PER\n", {}, "line 1: 'Orla,B-PER' is no header.*header=False"),
        ("Orla,B-PER\n", {"word": 0, "tag": 1}, "header=True or header=False"),
        (CLEAN + ",1,200,CD,O\n", {}, "line 5: 5 columns where the first row has 4"),
        (CLEAN + ",left,O\n", {}, "line 5: 3 columns"),
        (CLEAN + ",,NN,O\n", {}, "line 5: the word is empty"),
        (CLEAN + ',",NN,O\n,a,NN,O\n', {}, "line 5: .*quote left open"),
        (CLEAN + ',",NN,O\n,a,NN,O\n,",NN,O\n', {}, "line 5: .*quote left open"),
        ("word,tag,label\n", {}, r"tag could be any of the columns \['tag', 'label'\]"),
        (CLEAN, {"sentence": "Satz"}, "sentence is 'Satz', but the columns are"),
        (CLEAN, {"word": 9}, "only columns 0 to 3"),
        (CLEAN, {"word": "Tag"}, "both column 3"),
        (CLEAN, {"separator": "ab"}, "separator must be"),
    ],
)
def test_errors_say_where_and_what(read, content, options, message):
    with pytest.raises(ValueError, match=message):
        read(content, **options)


def test_a_data_frame_reads_as_its_file():
    frame = pd.read_csv(io.StringIO(CLEAN), keep_default_na=False, na_values=[""])
    assert read_csv(frame) == read_csv(frame.ffill().set_index("Sentence #")) == READ
    X, y = read_csv(frame.assign(Tag=[1, 0, 2], size=[0.5, None, 2]), columns={"size": "size"})
    assert (X[0], y) == (
        [{"word": "NA", "size": 0.5}, {"word": "None", "size": None}],
        [[1, 0], [2]],
    )


def test_words_that_pandas_lost_are_refused():
    with pytest.raises(ValueError, match=r"row 0: the word is empty.*keep_default_na=False"):
        read_csv(pd.read_csv(io.StringIO(CLEAN)))
    with pytest.raises(ValueError, match="path or a pandas DataFrame, not list"):
        read_csv([["Orla", "O"]])


def test_an_export_of_one_text_a_row_is_refused(tmp_path):
    (path := tmp_path / "export.csv").write_text('text,label\nOrla left,"[[0, 4, ""PER""]]"\n')
    with pytest.raises(ValueError, match=r"line 2: .* is a list of spans.*read_annotations"):
        read_csv(path)
