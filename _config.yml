title: Neural Networks on Dependent Data
author: the mixnets developers
copyright: "2026"
only_build_toc_files: true
exclude_patterns: [.*, README.md, benchmarks, build, docs, notebooks, src, tests]
bibtex_bibfiles: [book/references.bib]

execute:
  execute_notebooks: cache
  stderr_output: error

parse:
  myst_enable_extensions: [colon_fence, dollarmath]

html:
  home_page_in_navbar: true

latex:
  latex_engine: xelatex
  use_jupyterbook_latex: false
  latex_documents: {targetname: neural-networks-on-dependent-data.tex}

sphinx:
  extra_extensions:
    - sphinx.ext.autodoc
    - sphinx.ext.githubpages  # writes .nojekyll
    - sphinx.ext.napoleon
    - sphinx_exercise
    - sphinx_proof
  local_extensions: {mixnets_book.extension: book/_ext}
  recursive_update: true
  config:
    autodoc_default_options:
      members: true
      member-order: bysource
      exclude-members: set_fit_request, set_predict_request, set_score_request
    autodoc_inherit_docstrings: false
    autodoc_typehints: none
    default_role: literal
    napoleon_use_ivar: false
    napoleon_use_param: false
    napoleon_use_rtype: false
    nitpick_ignore_regex: [["py:class", ".*"]]  # types in docstrings are not links
    toc_object_entries_show_parents: hide
    bibtex_reference_style: author_year
    bibtex_default_style: plain
    html_css_files: [book.css, math.css, reading.css, lecture.css, print.css, deck.css, editing.css, code.css]
    html_js_files: [theme.js, code.js, lookup.js, previews.js, settings.js, saving.js, copying.js, reading.js, search.js, notes.js, lecture.js]
    templates_path: []  # the theme would add to Sphinx's default list, which outlives a build
    html_domain_indices: [py-modindex]  # sphinx-proof's would list raw labels
    html_math_renderer: mathml
    # Readers get notebooks in place of the Markdown sources.
    html_copy_source: false
    html_theme_options:
      # Without this the phone menu does not open, and wide screens get two search bars.
      navbar_persistent: []
      use_download_button: false
      back_to_top_button: false  # it would float over the text
    latex_domain_indices: false
    latex_use_xindy: false
    latex_elements:
      papersize: a4paper
      extraclassoptions: oneside
      fncychap: ""
      tableofcontents: \renewcommand{\contentsname}{Contents}\sphinxtableofcontents
      fvset: \fvset{fontsize=\footnotesize}
      printindex: ""
      preamble: \input{preamble.tex.txt}
    nb_merge_streams: true
