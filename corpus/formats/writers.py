"""The formats in which cuts are written, other than Parquet."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from corpus.formats import ctm, kaldi, lhotse, nemo, rttm, seglst, stm, table, textgrid
from corpus.formats.writing import Writing
from voxloom.speech.cuts import Cut


@dataclass(frozen=True, slots=True)
class Writer:
    file: str
    """The one to hand to a reader."""
    audio: Literal["relative", "absolute", "conversations"]
    """Clips, named by a relative or an absolute path, or a file for each conversation."""
    lines: Callable[[Iterable[Cut]], Iterator[bytes]] | None = None
    """For a format that can be streamed."""
    files: Callable[[Iterable[Cut], Writing], None] | None = None
    """For one that is more than those lines in that file."""
    media_type: str = "text/plain"

    def write(self, cuts: Iterable[Cut], writing: Writing) -> None:
        if self.files:
            self.files(cuts, writing)
        elif self.lines:
            writing.write(self.file, self.lines(cuts))


WRITERS = {
    "nemo": Writer("manifest.jsonl", "relative", nemo.lines, media_type="application/jsonl"),
    "lhotse": Writer("cuts.jsonl.gz", "absolute", lhotse.lines, lhotse.write, "application/jsonl"),
    "kaldi": Writer("", "absolute", files=kaldi.write),
    "csv": Writer("metadata.csv", "relative", table.lines, media_type="text/csv"),
    "stm": Writer("segments.stm", "conversations", stm.lines),
    "ctm": Writer("words.ctm", "conversations", ctm.lines),
    "rttm": Writer("speakers.rttm", "conversations", rttm.lines),
    "seglst": Writer("segments.seglst.json", "conversations", seglst.lines, media_type="application/json"),
    "textgrid": Writer("", "conversations", files=textgrid.write),
}
