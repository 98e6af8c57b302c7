from sklearn_senna import __version__ as release  # noqa: F401

project = "sklearn_senna"
copyright = "2026, the sklearn_senna developers"
extensions = [
    "sphinx.ext.autodoc",
    "sphinx.ext.autosummary",
    "numpydoc",
    "sphinx_gallery.gen_gallery",
]
exclude_patterns = ["_build"]
templates_path = ["_templates"]
html_theme = "furo"
html_title = project
# A reference of ours that leads nowhere fails the build. The ignored ones are to other manuals.
nitpicky = True
nitpick_ignore_regex = [
    ("py:.*", r"(sklearn|keras|numpy|scipy|matplotlib|joblib|pandas|collections)\..*"),
]
autodoc_typehints = "none"
numpydoc_show_class_members = False
sphinx_gallery_conf = {
    "examples_dirs": "../examples",
    "gallery_dirs": "gallery",
    "filename_pattern": r"\.py",
    "within_subsection_order": "FileNameSortKey",
    "download_all_examples": False,
    "write_computation_times": False,
    "abort_on_example_error": True,
    "capture_repr": ("_repr_html_",),
    "run_stale_examples": True,
}


def skip_other_packages_members(app, what, name, member, skip, options):
    """Their docstrings are written for other manuals."""
    is_ours = (getattr(getattr(member, "fget", member), "__module__", "") or "").startswith(project)
    return None if is_ours or what == "module" else True


def setup(app):
    app.connect("autodoc-skip-member", skip_other_packages_members)
