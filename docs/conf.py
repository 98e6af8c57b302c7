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


def skip_other_packages_members(app, what, name, member, skip, options):
    """Their docstrings are written for other manuals."""
    is_ours = (getattr(getattr(member, "fget", member), "__module__", "") or "").startswith(project)
    return None if is_ours or what == "module" else True


def setup(app):
    app.connect("autodoc-skip-member", skip_other_packages_members)
