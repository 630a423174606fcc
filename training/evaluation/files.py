"""References and hypotheses from STM, CTM, SegLST, manifests and Kaldi text."""

import functools
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

from corpus.formats import ctm, seglst, stm
from corpus.formats.reading import JSON, Reading, parse_json, suffix_of
from corpus.formats.rows import every
from corpus.formats.values import as_string, as_words, in_order, read_time
from corpus.reading.tables import refuse_workbook
from voxloom.speech.errors import BadFileError
from voxloom.speech.scoring import Said

_PREDICTIONS = ("pred_text", "hypothesis", "prediction", "text")


@dataclass(slots=True, eq=False)
class Item:
    """One recording or utterance."""

    names: Sequence[str]
    """What another file may call it, the surest first."""
    said: list[Said] = field(default_factory=list)
    unscored: list[tuple[float, float]] = field(default_factory=list)
    """Stretches that an STM says to ignore."""


def read_items(paths: Sequence[Path], reading: Reading, *, are_hypotheses: bool) -> list[Item]:
    """One bad line refuses the file, since a score of the rest would be wrong."""
    items, recordings = list[Item](), dict[str, Item]()
    for number, path in enumerate(paths, 1):
        refuse_workbook(path)
        kind = _kind(path, reading)
        if kind == "manifest":
            for names, parts in every(
                path, reading.json_items(path), lambda row: [_from_manifest(row, are_hypotheses)]
            ):
                items.append(Item(names or [f"item {len(items) + 1}"], parts))
        elif kind == "text":
            for name, *text in (line.split(maxsplit=1) for _, line in reading.lines(path)):
                items.append(Item([name, name.partition("+")[2]], [Said("".join(text))]))
        else:
            rows = reading.json_items(path) if kind == "seglst" else reading.lines(path, comment=";")
            stream = path.stem if number == 1 else f"{path.stem} ({number})"
            for name, said, is_unscored in every(path, rows, functools.partial(_timed, kind, stream)):
                item = recordings.setdefault(name, Item([name]))
                item.unscored.append((said.start or 0, said.end or 0)) if is_unscored else item.said.append(said)
    items += recordings.values()
    named = by_name(items)
    if twice := next((item for item in items if not any(name in named for name in item.names)), None):
        raise BadFileError(paths[0], f"{twice.names[0]!r} is there twice; each line must start with an id of its own")
    return items


def by_name[T: Any](items: Iterable[T]) -> dict[str, T]:
    """By each name that only one of them has."""
    pairs = [(name, item) for item in items for name in set(item.names) if name]
    counts = Counter(name for name, _ in pairs)
    return {name: item for name, item in pairs if counts[name] == 1}


def audio_names(file: str, offset: float, *, may_be_whole: bool) -> list[str]:
    path = PurePosixPath(file.replace("\\", "/"))
    names = [str(path), f"{path.parent.name}/{path.stem}", path.stem]
    return [f"{name}@{offset:.3f}" for name in names] + names * (may_be_whole and not offset)


def paired(references: Sequence[Item], hypotheses: Sequence[Item]) -> Iterator[tuple[Item | None, Item | None]]:
    """Each reference with its hypothesis, and then the hypotheses that have no reference."""
    known, theirs, partners = by_name(references), by_name(hypotheses), defaultdict[Item | None, list[Item]](list)
    for item in hypotheses:
        partners[next((known[name] for name in item.names if name in known and name in theirs), None)].append(item)
    for reference in references:
        partners[None] += partners[reference][1:]
        yield reference, next(iter(partners[reference]), None)
    yield from ((None, item) for item in partners[None])


def _kind(path: Path, reading: Reading) -> str:
    head, suffix = reading.head(path).lstrip(), suffix_of(path)
    if suffix in {".stm", ".ctm"}:
        return suffix[1:]
    if suffix in JSON or head.startswith('{"'):
        return "seglst" if '"session_id"' in head and '"audio_filepath"' not in head else "manifest"
    if suffix in {".rttm", ".srt", ".vtt", ".textgrid", ".eaf", ".csv", ".trn", ".docx", ".parquet"}:
        raise BadFileError(path, "this format cannot be scored; give STM, CTM, SegLST, a manifest or Kaldi text")
    return "text"


def _timed(kind: str, stream: str, row: Any) -> Iterator[tuple[str, Said, bool]]:
    """The recording, what is said in it, and whether that is left out of the score."""
    if kind == "stm":
        line = stm.parse_line(row)
        yield line.recording, Said(line.text, line.speaker, *in_order(line.start, line.end)), line.is_unlabelled
    elif kind == "ctm":
        recording, channel, start, end, word = ctm.parse_line(row)
        yield recording, Said(word, f"{stream} {channel}", *in_order(start, end)), False
    else:
        recording, speaker, times, text = seglst.parse_item(row, needs_times=False)
        yield recording, Said(text, speaker, *in_order(*times)) if times else Said(text, speaker), False


def _from_manifest(row: Any, is_hypothesis: bool) -> tuple[list[str], list[Said]]:
    record = parse_json(row)
    names = [name] if (name := as_string(record.get("id"))) else []
    if file := as_string(record.get("audio_filepath") or record.get("file_name")):
        names += audio_names(file, read_time(as_string(record.get("offset")) or 0), may_be_whole=True)
    key = next((key for key in _PREDICTIONS if key in record), "text") if is_hypothesis else "text"
    if key != "text" or not isinstance(record.get("supervisions"), list):
        return names, [Said(as_words(record[key]))]
    return names, [
        Said(
            as_words(part["text"]), as_string(part["speaker"]), *in_order(*map(read_time, (part["start"], part["end"])))
        )
        for part in record["supervisions"]
    ]
