"""References and hypotheses from STM, CTM, SegLST, manifests and Kaldi text."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

from corpus.formats import stm
from corpus.formats.nemo import JSON
from corpus.formats.reading import Reading, parse_json, suffix_of
from corpus.formats.utterances import as_string, read_time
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
        kind, place = _kind(path, reading), ""
        try:
            for place, line in reading.json_items(path) if kind in {"seglst", "manifest"} else reading.lines(path):  # noqa: B007
                if kind == "manifest":
                    items.append(_from_manifest(parse_json(line), len(items), are_hypotheses))
                elif kind == "text":
                    name, *text = line.split(maxsplit=1)
                    items.append(Item([name, name.partition("+")[2]], [Said("".join(text))]))
                elif kind == "seglst" or not line.startswith(";"):
                    name, said, is_unscored = _timed(
                        kind, line, stream=path.stem if number == 1 else f"{path.stem} ({number})"
                    )
                    item = recordings.setdefault(name, Item([name]))
                    item.unscored.append((said.start or 0, said.end or 0)) if is_unscored else item.said.append(said)
        except KeyError as error:
            raise BadFileError(path, f"{place}: it has no {error}; add it") from error
        except (TypeError, ValueError) as error:
            raise BadFileError(path, f"{place}: {error}") from error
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
        return "seglst" if '"session_id"' in head else "manifest"
    if suffix in {".rttm", ".srt", ".vtt", ".textgrid", ".eaf", ".csv", ".trn", ".docx", ".parquet"}:
        raise BadFileError(path, "this format cannot be scored; give STM, CTM, SegLST, a manifest or Kaldi text")
    return "text"


def _timed(kind: str, line: Any, *, stream: str) -> tuple[str, Said, bool]:
    if kind == "stm":
        found = stm.parse_line(line)
        name, said, is_unscored = (
            found.recording,
            Said(found.text, found.speaker, found.start, found.end),
            found.is_unlabelled,
        )
    elif kind == "ctm":
        if len(fields := line.split()) < 5:
            raise ValueError("it needs a recording, a channel, a start, a duration and a word; correct or remove it")
        start = read_time(fields[2])
        name, said, is_unscored = (
            fields[0],
            Said(fields[4], f"{stream} {fields[1]}", start, round(start + read_time(fields[3]), 7)),
            False,
        )
    else:
        record = parse_json(line)
        times = (
            [read_time(as_string(record[key])) for key in ("start_time", "end_time")] if "start_time" in record else []
        )
        name, said, is_unscored = (
            as_string(record["session_id"]),
            Said(_text(record["words"]), as_string(record.get("speaker")), *times),
            False,
        )
    if (said.end or 0) < (said.start or 0):
        raise ValueError("it ends before it starts; correct it")
    return name, said, is_unscored


def _from_manifest(record: dict[str, Any], number: int, is_hypothesis: bool) -> Item:
    file, offset = as_string(record.get("audio_filepath") or record.get("file_name")), as_string(record.get("offset"))
    names = [
        as_string(record.get("id")),
        *(audio_names(file, read_time(offset or "0"), may_be_whole=True) if file else []),
    ]
    key = next((key for key in _PREDICTIONS if key in record), "text") if is_hypothesis else "text"
    if key == "text" and isinstance(record.get("supervisions"), list):
        said = [
            Said(_text(part["text"]), as_string(part["speaker"]), part["start"], part["end"])
            for part in record["supervisions"]
        ]
    else:
        said = [Said(_text(record[key]))]
    return Item([name for name in names if name] or [f"item {number + 1}"], said)


def _text(value: object) -> str:
    if isinstance(value, list | dict):
        raise ValueError("its words are not one text; correct it")
    return as_string(value)
