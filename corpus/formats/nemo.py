"""NeMo manifests: one JSON object on each line."""

import json
from collections.abc import Callable, Iterable
from pathlib import Path

from voxloom.speech.cuts import Cut
from voxloom.speech.files import written_whole
from voxloom.speech.spans import to_seconds

MANIFEST = "manifest.jsonl"


def write_manifest(folder: Path, cuts: Iterable[Cut], *, language: str, clip: Callable[[Cut], str] | None) -> Path:
    """`clip` writes a cut's audio and gives its path. Without it, lines point into the source recordings."""
    with written_whole(folder / MANIFEST) as file:
        for cut in cuts:
            (track,), (supervision,) = cut.tracks, cut.supervisions
            line = {
                "audio_filepath": clip(cut) if clip else str(track.source.path),
                "offset": 0.0 if clip else to_seconds(track.span.start),
                "duration": to_seconds(cut.length),
                "text": " ".join(supervision.text.split()),
                "speaker": supervision.speaker,
                "speaker_id": supervision.speaker_id,
                "segment_id": supervision.segment_id,
                "lang": language,
            }
            file.write(json.dumps(line, ensure_ascii=False).encode() + b"\n")
    return folder / MANIFEST
