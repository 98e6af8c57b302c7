"""senna pretrain: learn word vectors from plain text."""

from argparse import Namespace

from .. import RankingLanguageModel, Tokenizer
from .._utils.terminal import write
from ..io import TextCorpus
from ._files import check_output
from ._interruption import interruptible
from ._models import configured


def run(arguments: Namespace) -> None:
    check_output(arguments)
    model = configured(RankingLanguageModel, arguments, {})
    method = arguments.tokenizer or "words"
    tokenizer = None if method == "whitespace" else Tokenizer(method)
    with interruptible(arguments.output) as outcome:
        model.fit(TextCorpus(arguments.files, encoding=arguments.encoding, tokenizer=tokenizer))
        (vectors := model.word_vectors_).save(outcome.output)
        write(f"{outcome.output}: {len(vectors):,} words, {vectors.n_dimensions} dimensions\n")
