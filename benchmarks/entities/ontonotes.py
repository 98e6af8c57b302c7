"""spaCy's en_core_web_trf (RoBERTa, fine-tuned on OntoNotes), taken apart.

Its encoder runs twice as fast in int8, and its vectors then serve our tagger as well as its own.
"""

import io
from functools import cache
from pathlib import Path

import numpy as np

from sklearn_senna import TransformerFeature

from ..ready.corpus import Sentences
from ..ready.encodings import by_sentence
from ..ready.lexicons import package_path

MODEL, ORIGINAL = "en_core_web_trf", "FacebookAI/roberta-base"
_WIDTH, _N_LAYERS = 768, 12
# spaCy's names for the weights, and those of transformers.
_NAMES = {
    "curated_encoder.": "",
    "inner.layer_norm": "LayerNorm",
    "inner.": "",
    "layers.": "encoder.layer.",
    "mha.output": "attention.output.dense",
    "attn_output_layernorm": "attention.output.LayerNorm",
    "ffn.intermediate": "intermediate.dense",
    "ffn.output": "output.dense",
    "ffn_output_layernorm": "output.LayerNorm",
}


def _stored(component: str) -> dict:
    import srsly

    return srsly.read_msgpack(package_path(MODEL, f"{component}/model"))


def _export_encoder(folder: Path) -> None:
    import srsly
    import torch
    from transformers import AutoConfig, AutoTokenizer, RobertaModel

    state = srsly.msgpack_loads(_stored("transformer")["shims"][-1][0])["state"]
    weights = {}
    for name, weight in torch.load(io.BytesIO(state), map_location="cpu").items():
        for old, new in _NAMES.items():
            name = name.replace(old, new)
        if "mha.input" in name:
            for part, rows in zip(("query", "key", "value"), weight.chunk(3), strict=True):
                weights[name.replace("mha.input", f"attention.self.{part}")] = rows
        else:
            weights[name] = weight
    model = RobertaModel(AutoConfig.from_pretrained(ORIGINAL), add_pooling_layer=False)
    model.load_state_dict(weights)
    model.save_pretrained(folder)
    AutoTokenizer.from_pretrained(ORIGINAL).save_pretrained(folder)


def vectors_of(X: Sentences, folder: Path, precision: str = "int8") -> np.ndarray:
    if not (encoder := folder / MODEL).exists():
        _export_encoder(encoder)
    feature = TransformerFeature(encoder, layer=_N_LAYERS, precision=precision, verbose=False)
    rows = [token["transformer"] for tokens in feature.transform(X) for token in tokens]
    return np.array(rows, np.float16)


@cache
def _recognizer() -> object:
    """Build its entity recogniser over vectors that each Doc already holds."""
    import spacy
    from thinc.api import Model

    def read_tensors(model: Model, docs: list, is_train: bool) -> tuple:
        return [doc.tensor for doc in docs], None

    reader = Model("tensors", read_tensors, dims={"nO": _WIDTH})
    spacy.registry.architectures.register("tensors.v1", func=lambda: reader)
    settings = spacy.util.load_config(package_path(MODEL, "config.cfg"))["components"]["ner"][
        "model"
    ]
    settings = {**settings, "tok2vec": {"@architectures": "tensors.v1"}}
    ner = spacy.blank("en").add_pipe("ner", config={"model": settings})
    ner.from_disk(package_path(MODEL, "ner"), exclude=["model", "vocab"])
    stored = _stored("ner")
    weights = {
        node["name"]: own for node, own in zip(stored["nodes"], stored["params"], strict=True)
    }
    ner.model.attrs["resize_output"](ner.model, ner.moves.n_moves)
    sample = spacy.tokens.Doc(ner.vocab, ["a"])
    sample.tensor = np.zeros((1, _WIDTH), np.float32)
    ner.model.initialize(X=[sample])
    for node in ner.model.walk():
        for name, weight in weights.get(node.name, {}).items():
            node.set_param(name, np.array(weight))
    return ner


def ontonotes_tags(X: Sentences, vectors: np.ndarray) -> list[list[str]]:
    from spacy.tokens import Doc

    ner = _recognizer()
    docs = [Doc(ner.vocab, words) for words in X]
    for doc, rows in zip(docs, by_sentence(X, vectors), strict=True):
        doc.tensor = rows.astype(np.float32)
    return [
        [f"{token.ent_iob_}-{token.ent_type_}" if token.ent_type else "O" for token in doc]
        for doc in ner.pipe(docs)
    ]
