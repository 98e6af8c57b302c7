"""spaCy's models, as the ready ones' peers. Only their entity recognisers run."""

from collections.abc import Callable


def spacy_tagger(name: str) -> Callable[[list], list[list[str]]]:
    """Give a function from sentences of tokens to tags, with spaCy's own labels."""
    import spacy
    from spacy.tokens import Doc

    nlp = spacy.load(name, enable=["ner"])

    def tags(doc: Doc) -> list[str]:
        return [f"{token.ent_iob_}-{token.ent_type_}" if token.ent_type else "O" for token in doc]

    return lambda X: list(map(tags, nlp.pipe(Doc(nlp.vocab, words) for words in X)))


def spacy_finder(name: str, labels: set[str]) -> Callable[[list[str]], list]:
    """Give a function from raw texts to the start, end and label of each entity."""
    import spacy

    nlp = spacy.load(name, enable=["ner"])
    return lambda texts: [
        [(e.start_char, e.end_char, e.label_) for e in doc.ents if e.label_ in labels]
        for doc in nlp.pipe(texts)
    ]
