"""Who speaks when, from RTTM, STM, SegLST and TextGrid files."""

import functools
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any
from unicodedata import normalize

import regex

from corpus.formats import rttm, seglst, stm, textgrid
from corpus.formats.names import free_name
from corpus.formats.reading import Reading, suffix_of
from corpus.formats.rows import every
from corpus.formats.timed import speaker_named
from corpus.formats.values import in_order
from corpus.reading.tables import refuse_workbook
from corpus.reading.walking import files_under
from simulation.timing.measuring import Spoken
from voxloom.speech.errors import BadFileError

type Recordings = dict[str, list[Spoken]]

_KINDS = "rttm", "stm", "seglst", "textgrid"
_OF_ONE_SPEAKER = regex.compile(r"(.+)[-_. ]([^-_. ]+)")


def read_corpora(paths: Sequence[Path], reading: Reading) -> dict[str, Recordings]:
    """A file of several recordings is a corpus. So are the files in one folder that each have one."""
    corpora, folders, grids = dict[str, Recordings](), defaultdict[Path, Recordings](dict), defaultdict(list)
    files = dict.fromkeys(file for named in paths for file in _files(named, reading))
    stems = Counter(path.name.partition(".")[0] for path in files)
    for path in files:
        if (kind := _kind(path, reading)) == "textgrid":
            grids[path.parent].append(path)
        elif len(recordings := _read(path, kind, reading)) > 1:
            name = path.name.partition(".")[0]
            corpora[free_name(f"{path.parent.name}/{name}" if stems[name] > 1 else name, corpora)] = recordings
        else:
            own = folders[path.parent]
            own.update({free_name(name, own): spoken for name, spoken in recordings.items()})
    for folder, beside in grids.items():
        folders[folder].update(
            {free_name(name, folders[folder]): own for name, own in _from_grids(beside, reading).items()}
        )
    for folder, recordings in folders.items():
        corpora[free_name(folder.name if len(recordings) != 1 else next(iter(recordings)), corpora)] = recordings
    return corpora


def _files(path: Path, reading: Reading) -> list[Path]:
    """Of a folder that has the same labels in several formats, one."""
    if not path.is_dir():
        return [path]
    problems, found = list[BadFileError](), defaultdict(list)
    for file in sorted(map(Path, files_under(path, reading.boundary, problems))):
        if suffix_of(file)[1:] in _KINDS or seglst.claims(file, reading):
            found[file.parent, regex.sub(r"(?i)(\.seglst)?\.\w+(\.gz)?$", "", file.name)].append(file)
    if problems:
        raise problems[0]
    if not found:
        raise BadFileError(path, "it has no RTTM, STM, SegLST or TextGrid file; check the path")
    return [min(own, key=lambda file: _KINDS.index(_kind(file, reading))) for own in found.values()]


def _kind(path: Path, reading: Reading) -> str:
    refuse_workbook(path)
    head = reading.head(path)
    signs = {
        "rttm": r"(?im)^[ \t]*+SPEAKER\s+\S+\s+\S+\s+[\d.,]+\s",
        "seglst": '"session_id"',
        "textgrid": "ooTextFile",
    }
    if (suffix := suffix_of(path)[1:]) in _KINDS:
        return suffix
    if kind := next((kind for kind, sign in signs.items() if regex.search(sign, head)), None):
        return kind
    raise BadFileError(path, "it is not RTTM, STM, SegLST or a TextGrid; give one of those")


def _read(path: Path, kind: str, reading: Reading) -> Recordings:
    """One bad line refuses the file, since the turns around it would be measured wrongly."""
    recordings = defaultdict(list)
    items = reading.json_items(path) if kind == "seglst" else reading.lines(path, comment=";")
    for recording, spoken in every(path, items, functools.partial(_turns, kind)):
        recordings[normalize("NFKC", recording)].append(spoken)
    if not recordings:
        raise BadFileError(path, "nobody speaks in it; check the file")
    return recordings


def _turns(kind: str, item: Any) -> Iterator[tuple[str, Spoken]]:
    if kind == "seglst":
        recording, speaker, (start, end), _ = seglst.parse_item(item, needs_words=False)
        yield recording, _spoken(start, end, speaker)
    elif kind == "rttm":
        if found := rttm.parse_line(item):
            recording, speaker, start, end = found
            yield recording, _spoken(start, end, speaker)
    elif not ((line := stm.parse_line(item)).is_unlabelled or line.is_silence):
        yield line.recording, _spoken(line.start, line.end, line.speaker)


def _spoken(start: float, end: float, speaker: str) -> Spoken:
    start, end = in_order(start, end)
    if not speaker_named(speaker):
        raise ValueError("it names no speaker; timing needs to know who speaks")
    return round(1000 * start), round(1000 * end), normalize("NFKC", speaker)


def _from_grids(paths: Sequence[Path], reading: Reading) -> Recordings:
    """Files of one speaker each, such as `call_doctor` and `call_patient`, are one recording if they last as long."""
    recordings, lengths = defaultdict[str, list[Spoken]](list), dict[str, float]()
    for path in paths:
        seconds, intervals = textgrid.spoken_intervals(path, reading)
        name, alone = path.stem, _OF_ONE_SPEAKER.fullmatch(path.stem)
        if len({interval.speaker for _, interval in intervals}) < 2 and alone:
            name = alone[1] if abs(lengths.setdefault(alone[1], seconds) - seconds) <= 0.01 * seconds else name
        rows = [(place, (start, end, f"{path.stem} {who}")) for place, (start, end, who, _) in intervals]
        for spoken in every(path, rows, lambda row: [_spoken(*row)]):
            recordings[name].append(spoken)
    return recordings
