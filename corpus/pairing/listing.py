"""The sessions CSV: pairs, dates and titles, as the user lists them."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import regex

from corpus.pairing.folder import Contents
from corpus.pairing.plan import SessionPlan, comparable, default_name
from corpus.reading.dates import read_dates
from corpus.reading.tables import Row, read_table
from voxloom.speech.errors import BadFileError

_COLUMNS = {
    "transcript": ["transcript file", "transcript path", "transcripts", "text file", "text", "document"],
    "recording": [
        "recordings",
        "recording file",
        "recording path",
        "audio",
        "audio file",
        "audio path",
        "audio filepath",
        "video",
        "media",
    ],
    "session": ["session name", "name"],
    "date": [],
    "title": [],
}


class _Files:
    """Files by path under the folder, by name, or by name without its ending."""

    def __init__(self, paths: Sequence[Path], folder: Path) -> None:
        self._by_path = {comparable(name): path for path in paths for name in (path, path.relative_to(folder))}
        self._by_name: dict[str, list[Path]] = defaultdict(list)
        for path in paths:
            for name in {path.name, path.stem, str(path.relative_to(folder).with_suffix(""))}:
                self._by_name[comparable(name)].append(path)

    def named(self, name: str) -> list[Path]:
        key = comparable(name)
        return [self._by_path[key]] if key in self._by_path else self._by_name.get(key, [])


def read_listing(path: Path, folder: Path, contents: Contents) -> tuple[list[SessionPlan], list[BadFileError]]:
    """One plan for each transcript named, and a problem for each row that cannot be followed."""
    rows = read_table(path, columns=_COLUMNS, one_of=["transcript"], short=["session", "date"])
    dates = read_dates(path, {row.line: row.cells["date"] for row in rows})
    transcripts, recordings = _Files(contents.transcripts, folder), _Files(contents.recordings, folder)
    plans: dict[Path, SessionPlan] = {}
    owners: dict[Path, Path] = {}
    problems = []

    def one(files: _Files, name: str, kind: str, row: Row) -> Path:
        found = files.named(name)
        if len(found) != 1:
            cause = (
                "fits several files; give its whole path" if found else f"is no {kind} in {folder}; correct the name"
            )
            raise BadFileError(path, f"line {row.line}: {name!r} {cause}")
        return found[0]

    for row in rows:
        if not (row.cells["transcript"] or row.cells["recording"]):
            continue
        cell = row.cells["recording"]
        names = [cell] if recordings.named(cell) else [name for name in regex.split("[|;]", cell) if name.strip()]
        try:
            transcript = one(transcripts, row.cells["transcript"], "transcript", row)
            listed = [one(recordings, name, "recording", row) for name in names]
            if taken := next((file for file in listed if owners.setdefault(file, transcript) != transcript), None):
                raise BadFileError(path, f"line {row.line}: {taken.name} is listed with two transcripts; keep one")
        except BadFileError as problem:
            problems.append(problem)
            continue
        plan = plans.setdefault(
            transcript, SessionPlan(row.cells["session"] or default_name(transcript, folder), transcript)
        )
        plan.recordings += [file for file in listed if file not in plan.recordings]
        plan.title, plan.date = plan.title or row.cells["title"], plan.date or dates.get(row.line)
        plan.attributes = row.others | plan.attributes
    return list(plans.values()), problems
