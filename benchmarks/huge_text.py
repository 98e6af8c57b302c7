"""Time and peak memory of each kind of model, on one text as long as the limit allows."""

import gzip
import shutil
from pathlib import Path

import joblib
from sklearn.pipeline import make_pipeline

import sklearn_senna as senna
from sklearn_senna.datasets import load_sample
from sklearn_senna.tags import tags_to_spans

from .corpora import BERT, data_path
from .measure import in_new_process, peak_megabytes, print_row, seconds

ROWS = ("window", "document", "recurrent", "spans", "transformer", "hub", "redactor")
_LIMIT = 10_000_000  # characters


def _thin_transformer(folder: Path) -> Path:
    """Give a random model with BERT's width and pieces. BERT would need an hour for this text."""
    from transformers import AutoModelForTokenClassification, AutoTokenizer, MobileBertConfig

    shutil.rmtree(path := folder / "thin_transformer", ignore_errors=True)
    config = MobileBertConfig(
        hidden_size=768,
        num_hidden_layers=1,
        num_attention_heads=1,
        num_feedforward_networks=1,
        **dict.fromkeys(["embedding_size", "intra_bottleneck_size", "intermediate_size"], 16),
        id2label=dict(enumerate(["O", "B-PER", "I-PER"])),
    )
    model = AutoModelForTokenClassification.from_config(config)
    model.classifier.bias.data[0] = 1.5  # or nearly every word would be an entity
    model.save_pretrained(path)
    AutoTokenizer.from_pretrained(BERT).save_pretrained(path)
    return path


def _save_models(names: list[str], folder: Path) -> None:
    """They have the default sizes, and learn just enough to mark entities at a usual rate."""
    X, y = load_sample()
    quick = {"max_iter": 3, "random_state": 0}
    bert = _thin_transformer(folder)
    makers = {
        "window": lambda: senna.SennaTagger(**quick).fit(X, y),
        "document": lambda: senna.SennaTagger(context="document", **quick).fit(
            senna.in_documents(X, [number // 10 for number in range(len(X))]), y
        ),
        "recurrent": lambda: senna.SennaTagger(architecture="recurrent", **quick).fit(X, y),
        "spans": lambda: senna.SpanTagger(**quick).fit(X, list(map(tags_to_spans, y))),
        "transformer": lambda: make_pipeline(
            senna.TransformerFeature(bert), senna.SennaTagger(**quick)
        ).fit(X, y),
        "hub": lambda: senna.HubTagger(bert),
        "redactor": senna.Redactor,
    }
    for name in names:
        joblib.dump(makers[name](), folder / f"huge-{name}.joblib")


def _costs(path: Path) -> tuple[float, float, float]:
    """Give the seconds for a tenth of the text and for all of it, and the peak in megabytes."""
    with gzip.open(data_path("unlabelled/news_lm1b.txt.gz"), "rt", encoding="utf-8") as file:
        text = file.read(_LIMIT).translate(str.maketrans(".!?\n", ",,, "))  # the hardest case
    model = joblib.load(path)
    find = getattr(model, "find", lambda texts: senna.extract(model, texts))
    find([text[:5000]])
    return seconds(find, [text[-_LIMIT // 10 :]]), seconds(find, [text]), peak_megabytes()


def run(names: list[str], split: str, n_seeds: int, folder: Path) -> None:
    in_new_process(_save_models, names, folder)
    print_row("one sentence of 10 million characters", "seconds", "x a tenth's", "peak MB")
    for name in names:
        tenth, whole, megabytes = in_new_process(_costs, folder / f"huge-{name}.joblib")
        print_row(name, f"{whole:.1f}", f"{whole / tenth:.1f}", f"{megabytes:,.0f}")
