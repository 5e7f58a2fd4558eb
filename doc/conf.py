"""Build with `sphinx-build -W doc doc/_build`. It needs no network."""

import sktopics

project, release = "sktopics", sktopics.__version__
extensions = [
    "myst_parser",
    "numpydoc",
    "sphinx.ext.autodoc",
    "sphinx.ext.autosummary",
    "sphinx_gallery.gen_gallery",
]
exclude_patterns = ["_build", "_templates"]
templates_path = ["_templates"]
html_theme = "pydata_sphinx_theme"
html_show_copyright = False
html_sidebars = {"papers": [], "quality": []}  # their tables need the width
myst_heading_anchors = 3
autodoc_default_options = {"members": True, "inherited-members": "BaseEstimator,object,dict"}
autodoc_typehints = "none"
numpydoc_show_class_members = False
sphinx_gallery_conf = {
    "examples_dirs": "../examples",
    "gallery_dirs": "auto_examples",
    "download_all_examples": False,
    "abort_on_example_error": True,
}
# Docstrings inherited from scikit-learn point into its manual, which an offline build cannot see.
suppress_warnings = ["ref.ref", "ref.term"]
