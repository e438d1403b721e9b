"""What a page looks up on demand, read from the finished site: previews, symbols and search.

Each is a script, because a page opened from a file may load scripts but may not fetch data.
"""

import copy
import json
import posixpath
from pathlib import Path
from typing import Any

import lxml.html
from lxml.html import HtmlElement
from sphinx.application import Sphinx

from mixnets_book.book import book_of
from mixnets_book.site.search import entries

FOLDER = "_lookup"
NOTATION = "book/reference/notation"
_PREVIEWED = """.//*[self::div or self::details[summary/*[@class='caption-number']]][@id][
    contains(@class, 'admonition') or @class='citation' or starts-with(@class, 'math')]"""
_TERMS = ".//dl[contains(@class, 'glossary')]"


def setup(app: Sphinx) -> None:
    app.connect("html-page-context", _offer_symbols)
    app.connect("build-finished", _write)


def _offer_symbols(
    app: Sphinx, docname: str, template: str, context: dict[str, Any], tree: Any
) -> None:
    pages = book_of(app).pages
    context["has_symbols"] = NOTATION in pages and docname in pages and pages[docname].number


def _write(app: Sphinx, error: Exception | None) -> None:
    if error or app.builder.format != "html":
        return
    site = Path(app.outdir)
    pages = [docname for docname, page in book_of(app).pages.items() if not page.is_deck]
    articles = {docname: _article(site, docname) for docname in pages}
    for docname, article in articles.items():
        previews = {box.get("id"): _quoted(box, docname) for box in article.xpath(_PREVIEWED)}
        for entry in article.xpath(_TERMS):
            previews |= {term.get("id"): _quoted(entry, docname) for term in entry.xpath("dt")}
        if NOTATION in articles:
            previews["symbols"] = _symbols(docname, articles)
        _save(site, docname, previews)
    _save(site, "search", [e for name, article in articles.items() for e in entries(article, name)])


def _article(site: Path, docname: str) -> HtmlElement:
    parser = lxml.html.HTMLParser(encoding="utf-8", huge_tree=True)
    (article,) = lxml.html.parse(site / f"{docname}.html", parser).xpath("//article")
    for element in article.xpath(".//script | .//style | .//svg | .//a[@class='headerlink']"):
        element.drop_tree()
    for glossary in article.xpath(_TERMS):  # a list for each entry, to be quoted and found alone
        for meaning in glossary.xpath("dd"):
            entry = glossary.makeelement("dl", glossary.attrib)
            entry.extend(glossary[: glossary.index(meaning) + 1])
            glossary.addprevious(entry)
        glossary.drop_tree()
    return article


def _save(site: Path, name: str, data: Any) -> None:
    path = site / FOLDER / f"{name}.js"
    path.parent.mkdir(parents=True, exist_ok=True)
    content = json.dumps(data, ensure_ascii=False, separators=(",", ":"))
    path.write_text(f"document.currentScript.found = {content};", encoding="utf-8")


def from_root(address: str, docname: str) -> str:
    """A link of the page `docname`, as written from the site's root."""
    if ":" in address:
        return address
    if address.startswith("#"):
        return f"{docname}.html{address}"
    return posixpath.normpath(posixpath.join(posixpath.dirname(docname), address))


def _quoted(element: HtmlElement, docname: str) -> str:
    """An element for use on another page: without ids, and with links from the site's root."""
    element = copy.deepcopy(element)
    for part in element.xpath(".//span[@class='label' or @class='backrefs']"):
        part.drop_tree()
    for part in element.xpath("descendant-or-self::*[@id or @role]"):
        for attribute in ("id", "role"):
            part.attrib.pop(attribute, None)
    for link in element.xpath(".//a[@href]"):
        link.set("href", from_root(link.get("href"), docname))
    return lxml.html.tostring(element, encoding="unicode", with_tail=False)


def _symbols(docname: str, articles: dict[str, HtmlElement]) -> str:
    """The notation's rows that a page introduces, then those it uses of earlier pages it cites."""
    article, notation, order = articles[docname], articles[NOTATION], list(articles)
    used = {_shape(part) for part in article.xpath(".//math//*")}
    cited = {_page_of(link, docname) for link in article.xpath(".//a[@href]")}
    cited &= set(order[: order.index(docname)])
    own, borrowed = [], []
    for row in notation.xpath(".//table[.//th[3][.='First in']]/tbody/tr"):
        homes = {_page_of(link, NOTATION) for link in row[2].xpath(".//a")}
        if docname in homes:
            own.append(row)
        elif homes & cited and used & {_shape(first) for first in row[0].xpath(".//math/*[1]")}:
            borrowed.append(row)
    return "".join(_quoted(row, NOTATION) for row in own + borrowed)


def _page_of(link: HtmlElement, docname: str) -> str:
    return from_root(link.get("href"), docname).partition(".html")[0]


def _shape(part: HtmlElement) -> tuple[str, str]:
    return part.tag, part.text_content()
