"""Who speaks when, from RTTM, STM, SegLST and TextGrid files."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from unicodedata import normalize

import regex

from corpus.formats import rttm, seglst, stm, textgrid
from corpus.formats.names import free_name
from corpus.formats.reading import Reading, parse_json, suffix_of
from corpus.formats.timed import speaker_named
from corpus.formats.utterances import as_string, read_time
from corpus.reading.tables import refuse_workbook
from corpus.reading.walking import files_under
from simulation.timing.measuring import Spoken
from voxloom.speech.errors import BadFileError

type Recordings = dict[str, list[Spoken]]

_KINDS = "rttm", "stm", "seglst", "textgrid"
_OF_ONE_SPEAKER = regex.compile(r"(.+)[-_. ]([^-_. ]+)")
_LONGEST_S = 10**7


def read_corpora(paths: Sequence[Path], reading: Reading) -> dict[str, Recordings]:
    """A file of several recordings is a corpus. So are the files in one folder that each have one."""
    corpora, folders, grids = dict[str, Recordings](), defaultdict[Path, Recordings](dict), defaultdict(list)
    every = dict.fromkeys(file for named in paths for file in _files(named, reading))
    stems = Counter(path.name.partition(".")[0] for path in every)
    for path in every:
        if (kind := _kind(path, reading)) == "textgrid":
            grids[path.parent].append(path)
        elif len(recordings := _read(path, kind, reading)) > 1:
            name = path.name.partition(".")[0]
            corpora[free_name(f"{path.parent.name}/{name}" if stems[name] > 1 else name, corpora)] = recordings
        else:
            own = folders[path.parent]
            own.update({free_name(name, own): spoken for name, spoken in recordings.items()})
    for folder, files in grids.items():
        folders[folder].update(
            {free_name(name, folders[folder]): own for name, own in _from_grids(files, reading).items()}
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
    if problems or not found:
        raise (
            problems[0]
            if problems
            else BadFileError(path, "it has no RTTM, STM, SegLST or TextGrid file; check the path")
        )
    return [min(own, key=lambda file: _KINDS.index(_kind(file, reading))) for own in found.values()]


def _kind(path: Path, reading: Reading) -> str:
    refuse_workbook(path)
    head = reading.head(path)
    signs = {"rttm": r"(?im)^\s*SPEAKER\s+\S+\s+\S+\s+[\d.,]+\s", "seglst": '"session_id"', "textgrid": "ooTextFile"}
    if (suffix := suffix_of(path)[1:]) in _KINDS:
        return suffix
    if kind := next((kind for kind, sign in signs.items() if regex.search(sign, head)), None):
        return kind
    raise BadFileError(path, "it is not RTTM, STM, SegLST or a TextGrid; give one of those")


def _read(path: Path, kind: str, reading: Reading) -> Recordings:
    """One bad line refuses the file, since the turns around it would be measured wrongly."""
    recordings, place = defaultdict(list), ""
    try:
        for place, item in reading.json_items(path) if kind == "seglst" else reading.lines(path):  # noqa: B007
            for recording, speaker, start, end in _labels(kind, item):
                recordings[normalize("NFKC", recording)].append(_spoken(start, end, normalize("NFKC", speaker)))
    except KeyError as error:
        raise BadFileError(path, f"{place}: it has no {error}; add it") from error
    except ValueError as error:
        raise BadFileError(path, f"{place}: {error}") from error
    if not recordings:
        raise BadFileError(path, "nobody speaks in it; check the file")
    return recordings


def _labels(kind: str, item: str) -> Iterator[tuple[str, str, float, float]]:
    if kind == "seglst":
        record = parse_json(item)
        start, end = (read_time(as_string(record[key])) for key in ("start_time", "end_time"))
        yield as_string(record["session_id"]), as_string(record["speaker"]), start, end
    elif kind == "rttm":
        yield from filter(None, [rttm.parse_line(item)])
    elif not item.startswith(";"):
        line = stm.parse_line(item)
        if not line.is_unlabelled and line.speaker.lower() != "inter_segment_gap":
            yield line.recording, line.speaker, line.start, line.end


def _spoken(start: float, end: float, speaker: str) -> Spoken:
    if not 0 <= start <= end < _LONGEST_S:
        raise ValueError(f"it runs from {start:g} to {end:g} s; correct it")
    if not speaker_named(speaker):
        raise ValueError("it names no speaker; timing needs to know who speaks")
    return round(1000 * start), round(1000 * end), speaker


def _from_grids(paths: Sequence[Path], reading: Reading) -> Recordings:
    """Files of one speaker each, such as `call_doctor` and `call_patient`, are one recording if they last as long."""
    recordings, lengths = defaultdict[str, list[Spoken]](list), dict[str, float]()
    for path in paths:
        seconds, intervals = textgrid.spoken_intervals(path, reading)
        name, alone = path.stem, _OF_ONE_SPEAKER.fullmatch(path.stem)
        if len({speaker for _, (*_, speaker) in intervals}) < 2 and alone:
            name = alone[1] if abs(lengths.setdefault(alone[1], seconds) - seconds) <= 0.01 * seconds else name
        for place, (_, start, end, speaker) in intervals:
            try:
                recordings[name].append(_spoken(float(start), float(end), f"{path.stem} {speaker}"))
            except ValueError as error:
                raise BadFileError(path, f"{place}: {error}") from error
    return recordings
