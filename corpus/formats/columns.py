"""A cut as one flat record, for the formats that have a row for each."""

from typing import Any

from corpus.reading.people import spell_ages
from voxloom.speech.cuts import Cut, Supervision, Track, one_line
from voxloom.speech.errors import VoxloomError
from voxloom.speech.spans import SAMPLE_RATE

_NOBODY = Supervision((0, 0), "")  # type: ignore[arg-type]


def only_track(cut: Cut) -> Track:
    if not cut.is_plain:
        raise VoxloomError(f"{cut.name} is a mix, which no one source file holds; export it with its audio")
    return cut.tracks[0]


def record_of(cut: Cut) -> dict[str, Any]:
    """A cut with several speakers has none of its own."""
    first, *others = cut.supervisions
    if others and any((part.speaker, part.speaker_id) != (first.speaker, first.speaker_id) for part in others):
        first = _NOBODY
    return {
        "id": cut.name,
        "duration": cut.length / SAMPLE_RATE,
        "text": cut.text,
        "speaker": first.speaker,
        "gender": first.gender,
        "age": spell_ages(first.age_min, first.age_max),
        "accent": first.accent,
        "lang": cut.language,
        "is_synthetic": cut.is_synthetic,
    }


def turns_of(cut: Cut) -> list[dict[str, Any]]:
    """Who says what, in seconds from the start of the cut."""
    return [
        {
            "start": part.span.start / SAMPLE_RATE,
            "end": part.span.end / SAMPLE_RATE,
            "speaker": part.speaker,
            "text": one_line(part.text),
        }
        for part in cut.supervisions
    ]
