from sklearn_senna import __version__ as release  # noqa: F401

project = "sklearn_senna"
copyright = "2026, the sklearn_senna developers"
extensions = ["sphinx.ext.autodoc", "sphinx.ext.autosummary", "numpydoc"]
exclude_patterns = ["_build"]
templates_path = ["_templates"]
html_theme = "furo"
html_title = project
autodoc_typehints = "none"
numpydoc_show_class_members = False
