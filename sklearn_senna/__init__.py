"""Neural sequence taggers behind the scikit-learn API, after Collobert et al. (2011)."""

import lazy_loader

__version__ = "0.2.0"

# Names are imported on first use, so that `senna --help` does not wait for scikit-learn.
__getattr__, __dir__, _names = lazy_loader.attach_stub(__name__, __file__)

# `import *` leaves out the modules, some of which load TensorFlow.
_MODULES = ("datasets", "exceptions", "export", "inspection", "io", "layers", "metrics", "tags")
__all__ = [name for name in _names if name not in _MODULES]
