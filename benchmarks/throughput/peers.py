"""spaCy and a transformer beside ``en_entities``, all from raw text to entities on one core."""

from pathlib import Path

from sklearn_senna import (
    HubTagger,
    Tokenizer,
    TransformerFeature,
    distill,
    extract,
    load_pretrained,
    save,
)

from ..corpora import BERT
from ..machine import threads
from ..measure import print_row, seconds
from . import work

HUB_TAGGER = "dslim/bert-base-NER"
_NOT_FOR_ENTITIES = ["tok2vec", "tagger", "parser", "attribute_ruler", "lemmatizer"]


def default_student(folder: Path) -> Path:
    """Prediction costs about the same however much text a student has read, so it reads little."""
    if not (path := folder / "student.skops").exists():
        save(distill(HubTagger(HUB_TAGGER), work.texts()[-80:], random_state=0), path)
    return path


def report() -> None:
    import spacy
    import torch

    torch.set_num_threads(1)
    nlp = spacy.load("en_core_web_sm", exclude=_NOT_FOR_ENTITIES)
    ready, hub = load_pretrained("en_entities"), HubTagger(HUB_TAGGER)
    encoder = TransformerFeature(BERT).fit([["ready"]])

    def sentences(texts: list[str]) -> list[list[str]]:
        return [words for text in texts for words in Tokenizer().sentences(text)]

    # Each with the number of texts that it is timed on.
    peers = {
        "en_entities": (lambda texts: extract(ready, texts), 4000),
        "spaCy, en_core_web_sm": (lambda texts: [doc.ents for doc in nlp.pipe(texts)], 400),
        HUB_TAGGER: (lambda texts: extract(hub, texts), 12),
        "TransformerFeature alone": (lambda texts: encoder.transform(sentences(texts)), 12),
    }
    print_row("raw text to entities, one core", "tokens/s")
    for name, (function, n_texts) in peers.items():
        texts = work.texts()[:n_texts]
        n_tokens = sum(map(len, sentences(texts)))
        with threads(1):
            function(["Orla Vennick is in Tarn today. " * 80])  # loads and compiles
            print_row(name, f"{n_tokens / seconds(function, texts):,.0f}")
