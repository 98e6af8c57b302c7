"""The card of multilingual_entities."""

from ..english.cards import card

_FIELDS = {
    "Gives": "People (PER), organisations (ORG) and places (LOC), as IOB2 tags on the default "
    "tokenizer's tokens. It is made for English, German, Spanish, French, Italian, Dutch, "
    "Portuguese, Swedish, Danish, Polish, Russian and Chinese, and has also learned from Croatian, "
    "Finnish, Hungarian, Japanese, Norwegian, Romanian, Serbian (in Latin letters), Slovak and "
    "Turkish.",
    "Test F1, new sources": "German {de_pud:.1f} and Russian {ru_pud:.1f} (Universal NER's PUD), "
    "French {fr_fenec:.1f} (FENEC), and English {worldwide:.1f} (Worldwide news) and "
    "{conll2003:.1f} (CoNLL-2003). No part of these corpora was learned from, so they are the "
    "best guide to your own text. The English ones' development splits served to choose settings.",
    "Test F1, known sources": "Chinese {zh_simplified_uner:.1f} (simplified) and {zh_uner:.1f} "
    "(traditional), Croatian {hr_uner:.1f}, Danish {da_uner:.1f}, English {uner_ewt:.1f}, Finnish "
    "{fi_turku:.1f}, German {de_germeval:.1f}, Hungarian {hu_nerkor:.1f}, Japanese {ja_gsd:.1f}, "
    "Portuguese {pt_uner:.1f}, Serbian {sr_uner:.1f}, Slovak {sk_uner:.1f}, Swedish {sv_uner:.1f} "
    "and Turkish {tr_wikiner:.1f}, on the test splits of the corpora below. English is scored on "
    "the corpora's tokens, and the others from raw text. Spanish, Italian, Dutch, Polish, "
    "Norwegian and Romanian have had no test.",
    "Labels made by people": "The training splits of Universal NER (Mayhew et al. 2024) over the "
    "Universal Dependencies treebanks of Chinese, Croatian, Danish, Portuguese, Serbian, Slovak "
    "and Swedish; the Turku NER corpus (Luoma et al. 2020); NYTK-NerKor (Simon and Vadász 2021); "
    "Megagon Labs' Japanese GSD; and Turkish Wiki NER (Altinok 2023): all CC BY-SA 4.0. GermEval "
    "2014, of news and Wikipedia (Benikova et al. 2014; CC BY). NorNE (Jørgensen et al. 2020; "
    "CC0). RONEC (Dumitrescu and Avram 2020; MIT). The English corpora of "
    "``en_entities``, without Few-NERD.",
    "Labels made by a model": "All of the Spanish, French, Italian, Dutch, Polish and Russian, and "
    "some of the other languages. A language model wrote and labelled 3,000 to 30,000 words in "
    "each of the twelve for this project. The teacher was a tagger over the frozen "
    "``google-bert/bert-base-multilingual-cased`` (Apache 2.0; pretrained on Wikipedia), fitted on "
    "those and on a part of the labels above. It labelled news from NTREX (Federmann et al. 2022; "
    "CC BY-SA 4.0) and FactRuEval (Starostin et al. 2016; MIT), Wikipedia from WikiANN and "
    "Klexikon (its authors; CC BY-SA), and the European Parliament's proceedings (Koehn 2005; no "
    "terms stated). A part of the English was labelled by the teacher of ``en_entities``, on the "
    "texts that its card credits, crawled news among them. Where a corpus's labels leave a "
    "word's tag open, a preliminary tagger chose it.",
    "Invented sentences": "Names in those sentences were also swapped for others from the same "
    "texts, Faker (MIT), GeoNames (CC BY 4.0) and Unicode's CLDR.",
    "Vectors": "That BERT's table of word pieces, and 554,000 words from the vectors in spaCy's "
    "packages for ten languages: Explosion's (CC0), and Navec for Russian (Kukushkin; MIT), whose "
    "words were chosen with wordfreq (Speer 2022). Nothing else of those packages was used. Most "
    "columns are a function of the original vectors that was learned from these labels.",
    "Limits": "It reads one sentence at a time. It is weaker on other languages and in lower case, "
    "and ``en_entities`` is better on English. The corpora differ on whether a building or a "
    "country is an organisation, and it follows them.",
}


def multilingual_card(scores: dict[str, float]) -> str:
    fields = {key: text.format(**scores) for key, text in _FIELDS.items()}
    return card("multilingual_entities", fields)
