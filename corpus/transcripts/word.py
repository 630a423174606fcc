"""Paragraphs from a Word document."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import docx
from docx.opc.exceptions import OpcError
from docx.oxml.ns import qn
from lxml import etree

from corpus.reading.text import read_bytes
from corpus.transcripts.paragraph import Paragraph, from_runs
from voxloom.speech.errors import BadFileError

MAX_UNPACKED_BYTES = 200_000_000

_OLD_CONTAINER = bytes.fromhex("d0cf11e0")
_P, _R, _T, _VAL = qn("w:p"), qn("w:r"), qn("w:t"), qn("w:val")
_NOT_SHOWN = (qn("w:del"), qn("w:moveFrom"), qn("w:txbxContent"), qn("w:rt"))
_CHARACTERS = {qn("w:tab"): " ", qn("w:ptab"): " ", qn("w:br"): "\n", qn("w:cr"): "\n", qn("w:noBreakHyphen"): "-"}
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, RuntimeError, OpcError, etree.XMLSyntaxError)


def read_docx(path: Path) -> list[Paragraph]:
    """The text as Word shows it with all changes accepted, tables included."""
    document = _open(path)
    styles = _Styles(document.styles.element)
    body = document.element.body
    etree.strip_elements(body, *_NOT_SHOWN)
    return [paragraph for element in body.iter(_P) for paragraph in _read_paragraph(element, styles)]


def _open(path: Path) -> Any:
    data = read_bytes(path)
    if data.startswith(_OLD_CONTAINER):
        if "EncryptedPackage".encode("utf-16-le") in data:
            raise BadFileError(path, "it is password-protected; save a copy with no password")
        raise BadFileError(path, "this is Word's old format, or is password-protected; save it as a plain .docx")
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise BadFileError(path, f"it unpacks to more than {MAX_UNPACKED_BYTES // 10**6} MB; split it")
        return docx.Document(io.BytesIO(data))
    except _DAMAGE as error:
        raise BadFileError(path, "it is damaged, or is not a Word document; save it again as .docx") from error


class _Styles:
    """Names and boldness by style id. python-docx searches the style sheet at each look-up."""

    def __init__(self, sheet: Any) -> None:
        elements = {style.get(qn("w:styleId")): style for style in sheet.iter(qn("w:style"))}
        self.names = {key: _value(style, "w:name") or key for key, style in elements.items()}
        self.bold: dict[str | None, bool | None] = {}
        for key, style in elements.items():
            seen = []
            while style is not None and style not in seen and _switch(style.find(qn("w:rPr")), "w:b") is None:
                seen.append(style)
                style = elements.get(_value(style, "w:basedOn"))
            self.bold[key] = None if style is None else _switch(style.find(qn("w:rPr")), "w:b")


def _read_paragraph(element: Any, styles: _Styles) -> list[Paragraph]:
    style_id = _value(element.find(qn("w:pPr")), "w:pStyle")
    style = styles.names.get(style_id, "")
    cell = element.getparent()
    if cell.tag == qn("w:tc") and next(cell.itersiblings(cell.tag), None) is not None:
        style += f" column {sum(1 for _ in cell.itersiblings(cell.tag, preceding=True))}"
    is_heading = style.lower().startswith(("heading", "title", "subtitle", "toc"))
    return from_runs(_runs(element, styles, style_id), style=style, is_heading=is_heading)


def _runs(paragraph: Any, styles: _Styles, style_id: str | None) -> Iterator[tuple[str, bool]]:
    for run in paragraph.iter(_R):
        properties = run.find(qn("w:rPr"))
        if not _switch(properties, "w:vanish"):
            sources = (
                _switch(properties, "w:b"),
                styles.bold.get(_value(properties, "w:rStyle")),
                styles.bold.get(style_id),
            )
            text = "".join(
                (part.text or "").replace("\n", " ") if part.tag == _T else _CHARACTERS.get(part.tag, "")
                for part in run
            )
            yield text, next((bold for bold in sources if bold is not None), False)


def _value(parent: Any, tag: str) -> str | None:
    child = None if parent is None else parent.find(qn(tag))
    return None if child is None else str(child.get(_VAL, ""))


def _switch(properties: Any, tag: str) -> bool | None:
    value = _value(properties, tag)
    return None if value is None else value not in {"0", "false", "off"}
