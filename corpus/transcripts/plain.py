"""Paragraphs from plain text, wrapped or not."""

from pathlib import Path

import regex

from corpus.reading.text import read_text
from corpus.transcripts.paragraph import Paragraph, clean, require_few

_WRAP_WIDTHS = range(50, 133)
_ENDS_SENTENCE = regex.compile(r"[\p{STerm}:)\]]\W*$")
_MAY_START_WITH_LABEL = regex.compile(r"[^\p{Ll}][^:]{0,80}:")


def read_plain(path: Path) -> list[Paragraph]:
    """Each line is a paragraph, unless the one before was broken only because it was full."""
    lines = read_text(path).splitlines()
    require_few(path, len(lines))
    lines = [clean(line) for line in lines]
    lengths = sorted(len(line) for line in lines if line)
    width = lengths[len(lengths) * 95 // 100] if lengths else 0
    paragraphs: list[list[str]] = []
    for before, line in zip(["", *lines], lines, strict=False):
        if not line:
            continue
        was_full = width in _WRAP_WIDTHS and before and len(before) + len(line.split()[0]) >= 0.85 * width
        starts_anew = _ENDS_SENTENCE.search(before[-20:]) or _MAY_START_WITH_LABEL.match(line)
        if was_full and (line[0].islower() or not starts_anew) and not regex.match(r"\w+:", line):
            paragraphs[-1].append(line)
        else:
            paragraphs.append([line])
    return [Paragraph(" ".join(parts)) for parts in paragraphs]
