# What the package offers. lazy_loader reads this file too.

from . import datasets as datasets
from . import exceptions as exceptions
from . import export as export
from . import inspection as inspection
from . import io as io
from . import layers as layers
from . import metrics as metrics
from . import presets as presets
from . import tags as tags
from ._persistence import load as load
from ._persistence import save as save
from ._pretrained import load_pretrained as load_pretrained
from .classification import ConvolutionalClassifier as ConvolutionalClassifier
from .classification import FeedForwardClassifier as FeedForwardClassifier
from .distillation import distill as distill
from .features import FunctionFeature as FunctionFeature
from .features import GazetteerFeature as GazetteerFeature
from .features import ParseFeature as ParseFeature
from .features import TaggerFeature as TaggerFeature
from .features import TransformerFeature as TransformerFeature
from .features import VectorizerFeature as VectorizerFeature
from .language_models import FeedForwardLanguageModel as FeedForwardLanguageModel
from .language_models import InterpolatedLanguageModel as InterpolatedLanguageModel
from .language_models import NGramLanguageModel as NGramLanguageModel
from .language_models import RankingLanguageModel as RankingLanguageModel
from .tagging import EnsembleTagger as EnsembleTagger
from .tagging import FunctionTagger as FunctionTagger
from .tagging import GreedyTagger as GreedyTagger
from .tagging import HubTagger as HubTagger
from .tagging import MultiTaskTagger as MultiTaskTagger
from .tagging import SennaTagger as SennaTagger
from .tagging import SpanTagger as SpanTagger
from .tagging import extract as extract
from .tagging import extract_iter as extract_iter
from .tagging import in_documents as in_documents
from .tags import Entity as Entity
from .tags import Span as Span
from .text import StyleVectorizer as StyleVectorizer
from .text import Tokenizer as Tokenizer
from .vectors import WordVectors as WordVectors

__version__: str
