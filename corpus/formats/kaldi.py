"""Kaldi data folders."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import regex

from corpus.formats.columns import only_track
from corpus.formats.names import SpeakerLabels
from corpus.formats.reading import Reading
from corpus.formats.rows import each, fault
from corpus.formats.utterances import Found, Utterance
from corpus.formats.values import as_string, read_time
from corpus.formats.writing import Writing
from corpus.reading.people import read_ages, read_gender
from voxloom.speech.cuts import Cut, one_line
from voxloom.speech.errors import BadFileError, VoxloomError
from voxloom.speech.spans import to_seconds

_IN_AN_ARCHIVE = regex.compile(r"\.ark:\d+$")
_TO_THE_END = regex.compile(r"(-1(\.0*)?)?")
_GENDERS = {"female": "f", "male": "m"}


def claims(path: Path, reading: Reading) -> bool:
    # Kaldi's own scripts leave copies in split4/1/ and the like.
    return path.name == "wav.scp" and not regex.fullmatch(r"split\d+(utt)?", path.parent.parent.name)


def read(path: Path, reading: Reading) -> Found:
    folder, repeats = path.parent, list[BadFileError]()

    def table(name: str) -> dict[str, tuple[str, str]]:
        """The place and the rest of each line, by its first word."""
        file, rows = folder / name, dict[str, tuple[str, str]]()
        for place, line in reading.lines(file) if name in {"wav.scp", "text"} or file.exists() else ():
            key, *rest = line.split(maxsplit=1)
            if (first := rows.setdefault(key, (place, "".join(rest))))[1] != "".join(rest):
                repeats.append(fault(file, place, f"{key} is on {first[0]} too; keep one"))
        return rows

    recordings, segments, speakers, texts = map(table, ["wav.scp", "segments", "utt2spk", "text"])
    genders, ages, languages = map(table, ["spk2gender", "spk2age", "utt2lang"])
    files: dict[str, str] = {}

    def locate(place: str, name: str) -> list[Utterance]:
        if _IN_AN_ARCHIVE.search(audio := recordings[name][1]):
            raise ValueError(f"{name} is inside an archive; write it to a file, and name that")
        try:
            files[name] = reading.audio(audio, folder=folder)
        except ValueError as error:
            raise ValueError(f"{name}: {error}") from error
        return []

    def utterances(place: str, name: str) -> Iterator[Utterance]:
        if segments and len(segments.get(name, ("", ""))[1].split()) < 3:
            raise ValueError(f"{name} has no line in segments with a recording, a start and an end; add one")
        recording, start, end, *channel = segments[name][1].split() if segments else (name, "", "")
        if channel and not channel[0].isdecimal():
            raise ValueError(f"{name} has {channel[0]!r} as its channel in segments; give a number, counted from 0")
        if recording not in recordings:
            raise ValueError(f"{recording} is not in wav.scp; add it")
        speaker = speakers.get(name, ("", name))[1]
        if recording in files:
            yield Utterance(
                folder / "text",
                place,
                files[recording],
                as_string(texts[name][1]),
                read_time(start) if start else None,
                None if _TO_THE_END.fullmatch(end) else read_time(end),
                int(channel[0]) if channel else None,
                speaker="" if speaker == name else as_string(speaker),
                gender=read_gender(as_string(genders.get(speaker, ("", ""))[1])),
                ages=read_ages(ages.get(speaker, ("", ""))[1]),
                language=as_string(languages.get(name, ("", ""))[1]),
                recording=as_string(recording),
                attributes={"id": as_string(name)},
            )

    yield from repeats
    yield from each(path, ((place, name) for name, (place, _) in recordings.items()), locate)
    yield from each(folder / "text", ((place, name) for name, (place, _) in texts.items()), utterances)
    for name, (place, _) in (segments or recordings).items():
        if name not in texts:
            yield fault(folder / "segments" if segments else path, place, f"{name} is not in text; add it")


def write(cuts: Iterable[Cut], writing: Writing) -> None:
    tables: dict[str, dict[str, str]] = defaultdict(dict)
    utterances: dict[str, list[str]] = defaultdict(list)
    label = SpeakerLabels()
    for cut in cuts:
        source, (start, _) = (track := only_track(cut)).source, track.span
        if source.channel is not None or source.file != one_line(source.file) or source.file.endswith("|"):
            raise VoxloomError(f"{source.file}: wav.scp cannot name this file or its channel; export with audio")
        recording = source.name
        tables["wav.scp"][recording], tables["reco2dur"][recording] = source.file, str(to_seconds(source.length))
        for number, part in enumerate(cut.supervisions):
            name = cut.name if len(cut.supervisions) == 1 else f"{cut.name}-{number:03}"
            speaker = name if part.speaker is None else label(part)
            # Kaldi wants utterances to sort as their speakers do, and "+" sorts before all that a name can hold.
            name = name if part.speaker is None else f"{speaker}+{name}"
            span = part.span.shifted(start)
            tables["segments"][name] = f"{recording} {to_seconds(span.start):.7f} {to_seconds(span.end):.7f}"
            tables["text"][name], tables["utt2spk"][name] = one_line(part.text), speaker
            tables["utt2dur"][name] = str(to_seconds(span.length))
            tables["spk2gender"][speaker] = _GENDERS.get(part.gender, "")
            utterances[speaker].append(name)
    tables["spk2utt"] = {speaker: " ".join(sorted(names)) for speaker, names in utterances.items()}
    if not all(tables["spk2gender"].values()):
        del tables["spk2gender"]  # Kaldi refuses one that leaves a speaker out.
    for name, rows in tables.items():
        writing.write(name, (f"{key} {rows[key]}".rstrip().encode() + b"\n" for key in sorted(rows)))
