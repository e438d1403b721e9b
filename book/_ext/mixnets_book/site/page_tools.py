"""The buttons under a page's title: lecture mode, its notebook and its code."""

from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.transforms.post_transforms import SphinxPostTransform
from sphinx.util.osutil import relative_uri

from mixnets_book.book import book_of
from mixnets_book.notebooks import launch
from mixnets_book.notebooks.downloads import ARCHIVE
from mixnets_book.site.elements import raw
from mixnets_book.source.pages import Page

_LECTURE = '<button type="button" class="lecture-start pst-js-only"{}>Lecture mode</button>'
_CODE = '<button type="button" class="code-switch pst-js-only">Show all code</button>'


def setup(app: Sphinx) -> None:
    app.add_post_transform(AddTools)


def download(page: Page, name: str, text: str) -> str:
    """A link from the page to a file among the site's notebooks."""
    return f'<a href="{relative_uri(page.docname, f"notebooks/{name}")}" download>{text}</a>'


class AddTools(SphinxPostTransform):
    default_priority, formats = 400, ("html",)

    def run(self, **_: Any) -> None:
        page = book_of(self.app).pages[self.env.docname]
        if page.is_deck:
            tools = [_LECTURE.format(" data-deck")]
        elif page.is_executable:
            notebook = download(page, page.notebook_name, "Download notebook")
            tools = [_LECTURE.format(""), notebook, download(page, ARCHIVE, "All notebooks")]
            tools += [*launch.buttons(page), _CODE]
        else:
            return
        under_the_title = raw(f'<p class="page-tools">{"".join(tools)}</p>')
        self.document.next_node(nodes.section).insert(1, under_the_title)
