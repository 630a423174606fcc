"""Paragraphs from a Word document."""

import functools
import io
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import docx
from docx.opc.exceptions import OpcError
from docx.oxml.exceptions import XmlchemyError
from docx.oxml.ns import qn
from lxml import etree

from corpus.reading.text import read_bytes
from corpus.transcripts.paragraph import Paragraph, from_runs, require_few
from voxloom.speech.errors import BadFileError

MAX_UNPACKED_BYTES = 200_000_000

_OLD_CONTAINER = bytes.fromhex("d0cf11e0")
_P, _R, _T, _VAL = qn("w:p"), qn("w:r"), qn("w:t"), qn("w:val")
_NOT_SHOWN = (qn("w:del"), qn("w:moveFrom"), qn("w:txbxContent"), qn("w:rt"))
_CHARACTERS = {qn("w:tab"): " ", qn("w:ptab"): " ", qn("w:br"): "\n", qn("w:cr"): "\n", qn("w:noBreakHyphen"): "-"}
_STRICT = b"http://purl.oclc.org/ooxml/"
_DEEPEST_STYLE = 100
# python-docx lets through whatever a missing or misplaced part raises.
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OpcError, etree.XMLSyntaxError),
    *(AttributeError, KeyError, TypeError, ValueError, XmlchemyError),
)


def read_docx(path: Path) -> list[Paragraph]:
    """The text as Word shows it with all changes accepted, tables included."""
    body, styles = _open(path)
    require_few(path, sum(1 for _ in body.iter(_P, qn("w:br"), qn("w:cr"))))
    # A deleted paragraph mark joins two paragraphs, and the second gives the style.
    joined = set(body.xpath(".//w:p[w:pPr/w:rPr/w:del or w:pPr/w:rPr/w:moveFrom]"))
    etree.strip_elements(body, *_NOT_SHOWN)
    cells = ([*row.iterchildren(qn("w:tc"))] for row in body.iter(qn("w:tr")))
    columns = {cell: f" column {number}" for row in cells for number, cell in enumerate(row[:-1])}
    paragraphs, runs = list[Paragraph](), list[tuple[str, bool]]()
    for element in body.iter(_P):
        style_id = _value(element.find(qn("w:pPr")), "w:pStyle")
        runs += _runs(element, styles, style_id)
        if element not in joined or getattr(element.getnext(), "tag", None) != _P:
            style = styles.names.get(style_id, "") + columns.get(element.getparent(), "")
            is_heading = style.lower().startswith(("heading", "title", "subtitle", "toc"))
            paragraphs += from_runs(runs, style=style, is_heading=is_heading)
            runs = []
    return paragraphs


class _Styles:
    """Names and switches by style id. python-docx searches the style sheet at each look-up."""

    def __init__(self, sheet: Any) -> None:
        self._elements = {style.get(qn("w:styleId"), ""): style for style in sheet.iter(qn("w:style"))}
        self.names = {key: _value(style, "w:name") or key for key, style in self._elements.items()}
        self._inherited = functools.cache(self._inherit)

    def is_on(self, tag: str, properties: Any, paragraph_style: str | None) -> bool:
        """As the run says, or else its character style, or else its paragraph's style."""
        if (own := _switch(properties, tag)) is not None:
            return own
        inherited = (self._inherited(tag, key) for key in (_value(properties, "w:rStyle"), paragraph_style))
        return next((switch for switch in inherited if switch is not None), False)

    def _inherit(self, tag: str, key: str | None) -> bool | None:
        for _ in range(_DEEPEST_STYLE):
            if (style := self._elements.get(key)) is None:
                break
            if (switch := _switch(style.find(qn("w:rPr")), tag)) is not None:
                return switch
            key = _value(style, "w:basedOn")
        return None


def _open(path: Path) -> tuple[Any, _Styles]:
    data = read_bytes(path)
    if data.startswith(_OLD_CONTAINER):
        if "EncryptedPackage".encode("utf-16-le") in data:
            raise BadFileError(path, "it is password-protected; save a copy with no password")
        raise BadFileError(path, "this is Word's old format, or is password-protected; save it as a plain .docx")
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            _check_package(path, archive)
        document = docx.Document(io.BytesIO(data))
        (body,) = document.element.findall(qn("w:body"))
        return body, _Styles(document.styles.element)
    except _DAMAGE as error:
        raise BadFileError(path, "it is damaged, or is not a Word document; save it again as .docx") from error


def _check_package(path: Path, archive: zipfile.ZipFile) -> None:
    if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
        raise BadFileError(path, f"it unpacks to more than {MAX_UNPACKED_BYTES // 10**6} MB; split it")
    # OOXML allows no other methods, and zipfile unpacks those without regard to the stated size.
    if any(member.compress_type not in {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED} for member in archive.infolist()):
        raise BadFileError(path, "it is packed in a way that Word does not read; save it again as .docx")
    if _STRICT in archive.read("_rels/.rels"):
        raise BadFileError(path, "it is Strict Open XML; save it as an ordinary Word document (.docx)")


def _runs(paragraph: Any, styles: _Styles, style_id: str | None) -> Iterator[tuple[str, bool]]:
    for run in paragraph.iter(_R):
        properties = run.find(qn("w:rPr"))
        if not styles.is_on("w:vanish", properties, style_id):
            text = "".join(
                (part.text or "").replace("\n", " ") if part.tag == _T else _CHARACTERS.get(part.tag, "")
                for part in run
            )
            # Arabic, Hebrew, Thai and the like have a bold of their own.
            is_complex = _switch(properties, "w:rtl") or _switch(properties, "w:cs")
            tags = ("w:b", "w:bCs") if is_complex else ("w:b",)
            yield text, any(styles.is_on(tag, properties, style_id) for tag in tags)


def _value(parent: Any, tag: str) -> str | None:
    child = None if parent is None else parent.find(qn(tag))
    return None if child is None else str(child.get(_VAL, ""))


def _switch(properties: Any, tag: str) -> bool | None:
    value = _value(properties, tag)
    return None if value is None else value not in {"0", "false", "off"}
