"""Lhotse's way to take in clips and to write them out as 16 kHz WAV: ingest|export FOLDER OUT PROCESSES."""

import json
import sys
from pathlib import Path

from lhotse import CutSet, RecordingSet, SupervisionSegment, SupervisionSet, fix_manifests, load_manifest
from lhotse import validate_recordings_and_supervisions as validate


def ingest(folder: Path, out: Path, processes: int) -> None:
    rows = [json.loads(line) for line in (folder / "manifest.jsonl").read_text().splitlines()]
    recordings = RecordingSet.from_dir(folder, "*" + Path(rows[0]["audio_filepath"]).suffix, num_jobs=processes)
    lengths = {recording.id: recording.duration for recording in recordings}
    supervisions = SupervisionSet.from_segments(
        SupervisionSegment(name, name, 0, lengths[name], text=row["text"], speaker=row["speaker"])
        for row in rows
        if (name := Path(row["audio_filepath"]).stem)
    )
    recordings, supervisions = fix_manifests(recordings, supervisions)
    validate(recordings, supervisions)
    recordings.to_file(out / "recordings.jsonl.gz")
    supervisions.to_file(out / "supervisions.jsonl.gz")


def export(folder: Path, out: Path, processes: int) -> None:
    cuts = CutSet.from_manifests(*(load_manifest(out / f"{name}.jsonl.gz") for name in ("recordings", "supervisions")))
    saved = cuts.resample(16000).save_audios(out / "clips", encoding="PCM_16", num_jobs=processes, progress_bar=False)
    saved.to_file(out / "cuts.jsonl.gz")


if __name__ == "__main__":
    {"ingest": ingest, "export": export}[sys.argv[1]](Path(sys.argv[2]), Path(sys.argv[3]), int(sys.argv[4]))
