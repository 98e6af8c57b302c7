"""What teaching costs: int8, the whole job and a long text. And a list as the teacher."""

import tempfile
from itertools import cycle, islice
from pathlib import Path
from statistics import mean

import joblib
from sklearn.pipeline import make_pipeline

from sklearn_senna import (
    GazetteerFeature,
    RuleTagger,
    SennaTagger,
    TransformerFeature,
    WordVectors,
    distill,
    presets,
)
from sklearn_senna.metrics import span_f1_score
from sklearn_senna.tags import tags_to_spans

from . import few_labels, tagging
from .corpora import BERT, VECTORS, data_path, news, read_split
from .few_labels import draw
from .measure import in_new_process, peak_megabytes, print_row, seconds
from .stored_feature import StoredFeature, encode_once

ROW = "conll2003:300"


def _encoding_rate(precision: str, sentences: list) -> float:
    feature = TransformerFeature(BERT, precision=precision).fit([["ready"]])
    feature.transform([["ready"]])
    return sum(map(len, sentences)) / seconds(feature.transform, sentences)


def _int8_rate(folder: Path, split: str, n_seeds: int) -> None:
    sentences = read_split("conll2003", split)[0][:500]
    slow, fast = (in_new_process(_encoding_rate, p, sentences) for p in ("float32", "int8"))
    print_row(
        "tokens a second: float32, int8", f"{slow:,.0f}", f"{fast:,.0f}", f"{fast / slow:.1f}x"
    )


def _int8_score(folder: Path, split: str, n_seeds: int) -> None:
    X, y = read_split("conll2003", split)
    draws = [draw(ROW, seed) for seed in range(n_seeds)]
    sentences = [*X, *(sentence for one in draws for sentence in one.X)]
    for precision in "float32", "int8":
        stem = folder / f"drawn-{split}-{n_seeds}-{precision}"
        encode_once(stem, BERT, sentences, precision)
        feature, scores = StoredFeature(BERT, (str(stem),)), []
        for seed, one in enumerate(draws):
            teacher = make_pipeline(feature, SennaTagger(random_state=seed)).fit(one.X, one.y)
            scores.append(100 * teacher.score(X, y))
        print_row(f"teacher's F1, {precision}", *(f"{s:.2f}" for s in [mean(scores), *scores]))


def _job() -> None:
    X, y, unlabelled = draw(ROW, 0)
    teacher = make_pipeline(TransformerFeature(BERT, precision="int8"), SennaTagger(random_state=0))
    distill(teacher.fit(X, y), unlabelled, X=X, y=y, random_state=0)


def _whole_job(folder: Path, split: str, n_seeds: int) -> None:
    n_tokens = sum(map(len, draw(ROW, 0).unlabelled))
    print_row(
        f"300 labels and {n_tokens:,} tokens, seconds", f"{seconds(in_new_process, _job):.0f}"
    )


def _long_job(teacher_path: Path, text: Path) -> tuple[float, float]:
    student = SennaTagger(word_vectors=joblib.load(text.with_name("table.joblib")))
    with text.open() as lines:
        teacher, sentences = joblib.load(teacher_path), map(str.split, lines)
        return seconds(lambda: distill(teacher, sentences, student=student)), peak_megabytes()


def _write_long_texts(scratch: Path, student_path: Path) -> None:
    sentences = news()
    joblib.dump(joblib.load(student_path).word_vectors, scratch / "table.joblib")
    for name, n_sentences in ("short", len(sentences) // 10), ("long", len(sentences)):
        lines = (" ".join(words) + "\n" for words in islice(cycle(sentences), n_sentences))
        (scratch / name).write_text("".join(lines))


def _student_path(folder: Path, split: str) -> Path:
    path = few_labels.model_path(folder, ROW, "student", 0)
    if not path.exists():
        few_labels.run([ROW], split, 1, folder)
    return path


def _long_text(folder: Path, split: str, n_seeds: int) -> None:
    """The teacher is a fast one, so that the time and memory are the student's."""
    teacher = tagging.fit_default(folder, "conll2003", split, 0).path
    with tempfile.TemporaryDirectory() as name:
        in_new_process(_write_long_texts, Path(name), _student_path(folder, split))
        for text in "short", "long":
            costs = in_new_process(_long_job, teacher, Path(name, text))
            print_row(f"{text} text: seconds, peak MB", *(f"{cost:,.0f}" for cost in costs))


def _advice(folder: Path, split: str, n_seeds: int) -> None:
    """The gazetteer has the names in every tenth training sentence."""
    all_X, all_y = read_split("ncbi_disease", "train")
    pairs = zip(all_X[::10], all_y[::10], strict=True)
    names = [words[start:end] for words, tags in pairs for start, end, _ in tags_to_spans(tags)]
    vectors = WordVectors.load(data_path(VECTORS))
    accurate = SennaTagger(word_vectors=[vectors, WordVectors.from_hub(BERT)], **presets.ACCURATE)
    settings = {
        "defaults": [SennaTagger()],
        "vectors": [SennaTagger(word_vectors=vectors)],
        "ACCURATE, with two tables": [accurate],
        "and a gazetteer": [GazetteerFeature(names), accurate],
    }
    for name, steps in settings.items():
        scores = []
        for seed in range(n_seeds):
            X, y, _ = draw("ncbi_disease:250", seed)
            steps[-1].set_params(random_state=seed)
            scores.append(make_pipeline(*steps).fit(X, y).score(*read_split("ncbi_disease", split)))
        print_row(
            f"250 of ncbi_disease, {name}", *(f"{100 * s:.2f}" for s in [mean(scores), *scores])
        )


def _term_list(folder: Path, split: str, n_seeds: int) -> None:
    """The list has the names of 300 sentences, and the student reads the rest without labels."""
    X_test, y_test = read_split("ncbi_disease", split)
    for seed in range(n_seeds):
        X, y, unlabelled = draw("ncbi_disease:300", seed)
        pairs = zip(X, y, strict=True)
        terms = {" ".join(words[s:e]) for words, tags in pairs for s, e, _ in tags_to_spans(tags)}
        rules = RuleTagger(terms={"Disease": terms})
        taggers = rules, distill(rules, unlabelled, random_state=seed)
        scores = (100 * span_f1_score(y_test, tagger.predict(X_test)) for tagger in taggers)
        print_row(f"a list of {len(terms)} terms, its student", *(f"{s:.2f}" for s in scores))


ROWS = {
    "terms": _term_list,
    "int8-rate": _int8_rate,
    "int8-score": _int8_score,
    "job": _whole_job,
    "long": _long_text,
    "advice": _advice,
}


def run(names: list[str], split: str, n_seeds: int, folder: Path) -> None:
    for name in names:
        ROWS[name](folder, split, n_seeds)
