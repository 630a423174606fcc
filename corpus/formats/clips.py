"""The WAV files of an export."""

import hashlib
from collections.abc import Callable
from pathlib import Path

from voxloom.speech.audio import Audio, to_wav
from voxloom.speech.cuts import Cut, Source
from voxloom.speech.spans import Span

_OURS = "clips/??/" + "[0-9a-f]" * 24 + ".*"


class ClipFolder:
    """Clips are named by what they hold, so an interrupted export goes on, and no user's text names a file."""

    def __init__(self, export: Path, read: Callable[[Source, Span], Audio]) -> None:
        self._export, self._read = export, read
        self._wanted: set[str] = set()

    def write(self, cut: Cut) -> str:
        """Returns the clip's path under the export."""
        tracks = [
            (track.source.checksum, *track.span, track.offset, track.gain_db, track.speed) for track in cut.tracks
        ]
        name = hashlib.sha256(repr(tracks).encode()).hexdigest()[:24]
        relative = f"clips/{name[:2]}/{name}.wav"
        path = self._export / relative
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            partial = path.with_suffix(".partial")
            try:
                partial.write_bytes(to_wav(cut.render(self._read)))
                partial.replace(path)
            finally:
                partial.unlink(missing_ok=True)
        self._wanted.add(path.name)
        return relative

    def size(self) -> int:
        return sum(path.stat().st_size for path in self._export.glob(_OURS))

    def remove_others(self) -> None:
        """Clips of an earlier export go: their segments were rejected, cut anew, or lost their consent."""
        for path in self._export.glob(_OURS):
            if path.name not in self._wanted:
                path.unlink()
