"""Paragraphs from a saved web page."""

from pathlib import Path
from typing import Any

import lxml.html
import regex
from lxml import etree

from corpus.reading.text import read_text
from corpus.transcripts.paragraph import Paragraph, from_runs, require_few
from voxloom.speech.errors import BadFileError

_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
_BLOCKS = _HEADINGS | set("article blockquote body caption center dd div dt hr li main p pre section td th tr".split())
_NOT_TEXT = ("head", "script", "style", "template", "noscript", "nav", "del", "rt", "button", "select")
_WEIGHT = regex.compile(r"font-weight\s*:\s*(\w+)", regex.IGNORECASE)
_CLASS_RULE = regex.compile(r"(?<=^|\})([^{}]*)\{([^{}]*)(?=\})")
_BOLD_WEIGHTS = {"bold", "bolder", "600", "700", "800", "900"}


def read_html(path: Path) -> list[Paragraph]:
    parser = lxml.html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    try:
        page = lxml.html.document_fromstring(read_text(path).encode(), parser=parser)
    except etree.ParserError as error:
        raise BadFileError(path, "the page is empty; save it again") from error
    if any(entry.level_name == "FATAL" for entry in parser.error_log):
        raise BadFileError(path, "the page is damaged or nested too deeply to read whole; save it as text or .docx")
    weights = _class_weights(page)
    etree.strip_elements(page, *_NOT_TEXT, with_tail=False)
    breaks = sum(block.text_content().count("\n") for block in page.xpath("//pre[not(ancestor::pre)]"))
    require_few(path, breaks + sum(1 for _ in page.iter("br", *_BLOCKS)))
    paragraphs: list[Paragraph] = []
    runs: list[tuple[str, bool]] = []
    blocks, bold = [page], [False]
    columns = {cell: column for row in page.iter("tr") for column, cell in enumerate(row) if cell.tag == "td"}
    for event, element in etree.iterwalk(page, events=("start", "end")):
        if element.tag in _BLOCKS:
            style = f"{blocks[-1].tag} {blocks[-1].get('class', '')} {columns.get(blocks[-1], '')}".strip()
            paragraphs += from_runs(runs, style=style, is_heading=blocks[-1].tag in _HEADINGS)
            runs = []
            blocks.append(element) if event == "start" else blocks.pop()
        bold.append(_is_bold(element, weights, inherited=bold[-1])) if event == "start" else bold.pop()
        text = (element.text if event == "start" else element.tail) or ""
        runs.append((text if blocks[-1].tag == "pre" else text.replace("\n", " "), bold[-1]))
        if (event, element.tag) == ("start", "br"):
            runs.append(("\n", False))
    return paragraphs + from_runs(runs)


def _class_weights(page: Any) -> dict[str, str]:
    """The font weight of each class that the page's own style sheets give one."""
    return {
        name: weight[1]
        for sheet in page.iter("style")
        for selectors, rule in _CLASS_RULE.findall(sheet.text or "")
        if (weight := _WEIGHT.search(rule))
        for name in regex.findall(r"\.([\w-]+)\s*(?:,|$)", selectors)
    }


def _is_bold(element: Any, weights: dict[str, str], *, inherited: bool) -> bool:
    stated = _WEIGHT.findall(element.get("style", ""))
    stated += [weights[name] for name in element.get("class", "").split() if name in weights]
    return stated[0].lower() in _BOLD_WEIGHTS if stated else inherited or element.tag in {"b", "strong", "th"}
