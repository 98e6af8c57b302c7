"""The second peer: spaCy's entity recogniser, as ``init config --optimize efficiency`` sets it."""

import tempfile
from pathlib import Path

import spacy
from spacy.cli.init_config import init_config
from spacy.cli.train import train
from spacy.tokens import Doc, DocBin

from sklearn_senna.tags import convert_tags, spans_to_tags

# spaCy scores the dev split every 200 steps by default, which would take as long as the training.
# It still stops by its own rule: after 1,600 steps with no gain.
_SCHEDULE = {"training.eval_frequency": 400}


class SpacyTagger:
    """Strings in and tags out. spaCy keeps the weights that do best on ``X_val``."""

    def fit(self, X: list, y: list, X_val: list, y_val: list) -> "SpacyTagger":
        vocabulary = spacy.blank("en").vocab
        with tempfile.TemporaryDirectory() as folder:
            paths = {f"paths.{name}": f"{folder}/{name}.spacy" for name in ("train", "dev")}
            for path, (sentences, tags) in zip(
                paths.values(), [(X, y), (X_val, y_val)], strict=True
            ):
                pairs = zip(sentences, convert_tags(tags, "IOB2"), strict=True)
                DocBin(docs=[Doc(vocabulary, words, ents=own) for words, own in pairs]).to_disk(
                    path
                )
            config = Path(folder, "config.cfg")
            init_config(lang="en", pipeline=["ner"], optimize="efficiency").to_disk(config)
            train(config, folder, overrides=paths | _SCHEDULE)
            self.nlp_ = spacy.load(Path(folder, "model-best"))
        return self

    def predict(self, X: list) -> list:
        docs = self.nlp_.pipe(Doc(self.nlp_.vocab, words) for words in X)
        return [spans_to_tags([(e.start, e.end, e.label_) for e in d.ents], len(d)) for d in docs]
