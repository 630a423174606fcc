"""What every transcript format is reduced to."""

import itertools
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import regex

from voxloom.speech.errors import BadFileError

MOST_PARAGRAPHS = 500_000

_INVISIBLE = regex.compile(r"[\x00-\x08\x0e-\x1f\x7f\xad\u200b\u2060\ufeff]")
_AFTER_SPEECH = regex.compile(r"\w[\p{STerm})\]]+\s*$", regex.REVERSE)


@dataclass(frozen=True, slots=True)
class Paragraph:
    text: str
    bold: int = 0
    """How many characters at its start are bold."""
    style: str = ""
    is_heading: bool = False

    @property
    def all_bold(self) -> bool:
        return self.bold > 0 and not any(map(str.isalnum, self.text[self.bold :]))


def require_few(path: Path, paragraphs: float) -> None:
    """Readers count before they read, so that a file past the limit is refused at once."""
    if paragraphs > MOST_PARAGRAPHS:
        raise BadFileError(path, f"it has more than {MOST_PARAGRAPHS:,} paragraphs or lines; split it")


def clean(text: str) -> str:
    """One Unicode form, ordinary single spaces, and no soft hyphens or control characters."""
    return " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).split())


def from_runs(runs: Iterable[tuple[str, bool]], *, style: str = "", is_heading: bool = False) -> list[Paragraph]:
    """Paragraphs from (text, bold) runs. A line break starts another."""
    lines: list[list[tuple[str, bool]]] = [[]]
    for text, bold in runs:
        first, *rest = text.split("\n")
        lines[-1].append((first, bold))
        lines.extend([(part, bold)] for part in rest)
    paragraphs = []
    for line in itertools.chain.from_iterable(map(_at_bold_labels, lines)):
        if text := clean("".join(part for part, _ in line)):
            # Word splits runs anywhere, and a space or full stop within a label may have lost its bold.
            lead = list(itertools.takewhile(lambda run: run[1] or not any(map(str.isalnum, run[0])), line))
            while lead and not (lead[-1][1] and lead[-1][0].strip()):
                lead.pop()
            paragraphs.append(Paragraph(text, len(clean("".join(part for part, _ in lead))), style, is_heading))
    return paragraphs


def _at_bold_labels(line: list[tuple[str, bool]]) -> Iterator[list[tuple[str, bool]]]:
    """A typist may start the next speaker, in bold and with a colon, without starting a paragraph."""
    part: list[tuple[str, bool]] = []
    for is_bold, group in itertools.groupby(line, key=lambda run: run[1]):
        runs = list(group)
        text = "".join(text for text, _ in runs)
        if (
            is_bold
            and text.rstrip().endswith(":")
            and _AFTER_SPEECH.search("".join(t for t, bold in part[-9:] if not bold))
        ):
            yield part
            part = []
        part += runs
    yield part
