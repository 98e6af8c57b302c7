"""What the default tagger gains from word vectors: our own, gensim's, and a public model's."""

from pathlib import Path
from statistics import mean

from sklearn_senna import RankingLanguageModel, WordVectors
from sklearn_senna.io import TextCorpus

from . import tagging
from .corpora import BERT, data_path
from .measure import Fit, fit_once, in_new_process, print_row

_HUB_MODELS = {
    "bert": BERT,
    "multilingual-bert": "google-bert/bert-base-multilingual-cased",
}
# The corpus and the source of vectors.
ROWS = {
    "ranking": ("conll2003", "ranking"),
    "skip-gram": ("conll2003", "skip-gram"),
    "bert": ("conll2003", "bert"),
    "ranking:1000": ("conll2003:1000", "ranking"),
    "skip-gram:1000": ("conll2003:1000", "skip-gram"),
    "bert:1000": ("conll2003:1000", "bert"),
    "multilingual-bert": ("ud_hu_szeged", "multilingual-bert"),
}


def _lower_case_tokens(line: str) -> list[str]:
    return line.lower().split()


class SkipGram:
    """gensim's defaults, with the ranking model's width, case and number of words."""

    def fit(self, X: TextCorpus) -> "SkipGram":
        from gensim.models import Word2Vec

        lowered = TextCorpus(X.paths, tokenizer=_lower_case_tokens)
        table = Word2Vec(lowered, sg=1, vector_size=64, min_count=1, max_final_vocab=100_000).wv
        self.word_vectors_ = WordVectors(table.index_to_key, table.vectors)
        return self


def _prepare_pretraining(source: str) -> tuple:
    model = SkipGram() if source == "skip-gram" else RankingLanguageModel(random_state=0)
    return model, TextCorpus(sorted(data_path("unlabelled").glob("*.gz")))


def pretrained(folder: Path, source: str) -> Fit:
    return fit_once(folder, f"unlabelled-{source}", _prepare_pretraining, source)


def _prepare(folder: Path, corpus: str, source: str, split: str, seed: int) -> tuple:
    if source in _HUB_MODELS:
        vectors = WordVectors.from_hub(_HUB_MODELS[source])
    else:
        vectors = pretrained(folder, source).model().word_vectors_
    return tagging.prepare(corpus, split, seed, {"word_vectors": vectors})


def run(names: list[str], split: str, n_seeds: int, folder: Path) -> None:
    print_row(f"{split} split", "no vectors", "with vectors", "gain", "pretraining")
    for corpus, source in map(ROWS.get, names):
        cost = ""
        if source not in _HUB_MODELS:
            fit = pretrained(folder, source)
            cost = f"{fit.seconds / 60:.1f} min, {fit.megabytes:,.0f} MB"
        scores = []
        for seed in range(n_seeds):
            name, arguments = f"{corpus}-{split}-{source}-{seed}", (corpus, source, split, seed)
            plain = tagging.fit_default(folder, corpus, split, seed)
            helped = fit_once(folder, name, _prepare, folder, *arguments)
            scores.append(
                [in_new_process(tagging.score, f, corpus, split) for f in (plain, helped)]
            )
        before, after = map(mean, zip(*scores, strict=True))
        cells = f"{before:.2f}", f"{after:.2f}", f"{after - before:+.2f}", f"  {cost}"
        print_row(f"{corpus}, {source}", *cells)
