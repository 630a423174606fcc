"""Telling a segmented corpus's format from what it holds, and reading it."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType

from natsort import natsorted

from corpus.formats import (
    common_voice,
    elan,
    fleurs,
    hub,
    kaldi,
    lhotse,
    librispeech,
    nemo,
    seglst,
    stm,
    subtitles,
    table,
    textgrid,
)  # fmt: skip
from corpus.formats.reading import Reading, suffix_of
from corpus.formats.utterances import Found, Utterance, split_named
from corpus.reading.tables import WORKBOOKS, refuse_workbook
from corpus.reading.walking import MEDIA, files_under
from voxloom.speech.errors import BadFileError, VoxloomError

# A file belongs to the first that claims it. A folder is read in the first format that it holds.
READERS: dict[str, ModuleType] = {
    "common-voice": common_voice,
    "librispeech": librispeech,
    "fleurs": fleurs,
    "kaldi": kaldi,
    "lhotse": lhotse,
    "nemo": nemo,
    "huggingface": hub,
    "csv": table,
    "stm": stm,
    "seglst": seglst,
    "textgrid": textgrid,
    "eaf": elan,
    "subtitles": subtitles,
}
_ONE_FOR_EACH_RECORDING = ("stm", "textgrid", "eaf", "subtitles")


@dataclass(slots=True)
class Plan:
    files: dict[Path, str] = field(default_factory=dict)
    """Each with its format."""
    passed_over: list[Path] = field(default_factory=list)
    problems: list[BadFileError] = field(default_factory=list)


def plan_reading(path: Path, reading: Reading, *, only: str | None = None) -> Plan:
    if not path.exists():
        raise VoxloomError(f"{path}: there is no such file or folder; check the path")
    if not path.is_dir():
        refuse_workbook(path)
        # The table reader says best what a file lacks that no reader claims.
        name = only or _format_of(path, reading) or ("csv" if suffix_of(path) in table.TABLES else None)
        if not name:
            raise _unknown(path)
        return Plan({path: name})
    plan = Plan()
    names = (
        name for name in files_under(path, reading.boundary, plan.problems) if name[name.rfind(".") :] not in MEDIA
    )
    files, claimed = [Path(name) for name in natsorted(names)], dict[Path, str]()
    for file in files:
        try:
            if name := _format_of(file, reading, only):
                claimed[file] = name
        except BadFileError as problem:
            plan.problems.append(problem)
    plan.files = _chosen(claimed)
    plan.passed_over = [file for file in claimed if file not in plan.files and claimed[file] != "lhotse"]
    if not plan.files:
        _explain(path, plan, files)
    return plan


def read_all(plan: Plan, reading: Reading) -> Found:
    for path, name in plan.files.items():
        parts = path.relative_to(reading.top.parent).parts if reading.top else [path.name]
        split = split_named(*_naming(parts, name))
        try:
            for found in READERS[name].read(path, reading):
                if isinstance(found, Utterance):
                    found.split = found.split or split
                yield found
        except BadFileError as problem:
            yield problem


def _naming(parts: Sequence[str], name: str) -> Sequence[str]:
    """The names that may tell a split, nearest first. A recording called `test` tells nothing."""
    if name == "common-voice":
        return parts[-1:]
    return parts[-2::-1] if name in _ONE_FOR_EACH_RECORDING[1:] else parts[::-1]


def _format_of(path: Path, reading: Reading, only: str | None = None) -> str | None:
    return next((name for name in ([only] if only else READERS) if READERS[name].claims(path, reading)), None)


def _chosen(claimed: dict[Path, str]) -> dict[Path, str]:
    by_rank = sorted(claimed, key=lambda path: list(READERS).index(claimed[path]))
    chosen: dict[Path, str] = {}
    for name, grouped in itertools.groupby(by_rank, key=claimed.__getitem__):
        choose: Callable[[list[Path]], list[Path]] = getattr(READERS[name], "choose", list)
        if chosen and not {name, *chosen.values()} <= set(_ONE_FOR_EACH_RECORDING):
            break
        labelled = {path.with_suffix("") for path in chosen}
        for path in choose(list(grouped)):
            if name not in _ONE_FOR_EACH_RECORDING or path.with_suffix("") not in labelled:
                chosen[path] = name
                labelled.add(path.with_suffix(""))
    return chosen


def _explain(folder: Path, plan: Plan, files: Sequence[Path]) -> None:
    if plan.problems:
        raise plan.problems[0]
    if plan.passed_over:
        raise VoxloomError(f"{plan.passed_over[0]}: such a file is read only when it is named; name it")
    if workbook := next((file for file in files if suffix_of(file) in WORKBOOKS), None):
        refuse_workbook(workbook)
    if sheet := next((file for file in files if suffix_of(file) in {".csv", ".tsv"}), None):
        raise BadFileError(sheet, "it needs a header with a column for the audio file and one for the text; add one")
    raise _unknown(folder)


def _unknown(path: Path) -> VoxloomError:
    return VoxloomError(
        f"{path}: no segmented corpus was found here; ingest reads {', '.join(READERS)}, "
        "and `voxloom build` aligns recordings whose transcripts have no times"
    )
