"""The manual's recipes for Spark, on a real local session."""

import re
import shutil
import sys
import textwrap
from pathlib import Path

import pandas as pd
import pytest

from sklearn_senna import Redactor, RuleTagger, extract, load_pretrained

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not shutil.which("java"), reason="needs Java"),
    pytest.mark.filterwarnings("ignore:::pyspark"),
    pytest.mark.filterwarnings("ignore:PySpark does not yet"),
]

GUIDE = (Path(__file__).parents[1] / "docs" / "guide" / "scaling.rst").read_text("utf-8")
TEXTS = [
    "Marie Curie left Warsaw.",
    None,
    "",
    "Write to jo@example.org.",
    "Ask JO@example.org.",
] * 8


@pytest.fixture(scope="module")
def recipes():
    """Run the guide's section on a table of eight partitions, and give the names that it made."""
    from pyspark.sql import SparkSession

    section = GUIDE.partition("\nSpark\n")[2].partition("\nA Dask cluster\n")[0]
    blocks = re.findall(r"code-block:: python\n\n((?:    .*\n|\n)+)", section)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("SENNA_REDACTION_KEY", "not a good key")
        builder = SparkSession.builder.master("local[1]").config("spark.ui.enabled", "false")
        with builder.getOrCreate() as spark:
            table = spark.createDataFrame(list(enumerate(TEXTS)), "id long, text string")
            names = {"table": table.repartition(8)}
            exec("".join(map(textwrap.dedent, blocks)), names)
            yield names


def test_a_column_is_tagged(recipes):
    rows = recipes["tagged"].orderBy("id").collect()
    expected = extract(load_pretrained("en_entities"), [text or "" for text in TEXTS])
    assert [list(map(tuple, row.entities)) for row in rows] == expected
    assert any(expected)


def test_a_column_is_redacted_with_one_pseudonym_in_every_partition(recipes):
    texts = [row.text for row in recipes["redacted"].orderBy("id").collect()]
    assert texts == Redactor(replacement="{label}-{hash}", key="not a good key").transform(TEXTS)
    assert len(set(re.findall(r"EMAIL-\w+", " ".join(filter(None, texts))))) == 1


def test_a_worker_loads_the_model_once_and_no_tensorflow(recipes):
    from pyspark.sql.functions import pandas_udf

    @pandas_udf("array<long>")  # as the recipe's is, so that both run in one process
    def worker(entities: pd.Series) -> pd.Series:
        from sklearn_senna._saving.ready import shared_model

        uses = shared_model.cache_info()
        return pd.Series(
            [[uses.misses, uses.hits, int("tensorflow" in sys.modules)]] * len(entities)
        )

    seen = [row[0] for row in recipes["tagged"].select(worker("entities")).collect()]
    n_loads, n_reuses, has_tensorflow = zip(*seen, strict=True)
    # A worker may have met the redactor's model before. It loads none again for a new partition.
    assert len(set(n_loads)) == 1
    assert max(n_reuses) - min(n_reuses) >= 7
    assert not any(has_tensorflow)


def test_a_model_of_ones_own_is_broadcast(recipes):
    from pyspark.sql.functions import udf

    table = recipes["table"].where("id = 0")
    model = table.sparkSession.sparkContext.broadcast(RuleTagger(patterns={"ALL": "^.*"}))
    find = udf(lambda text: "".join(e.text for e in extract(model.value, [text])[0]), "string")
    ((text, found),) = table.select("text", find("text")).collect()
    assert found == text
