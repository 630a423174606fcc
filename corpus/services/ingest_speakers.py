"""The speakers of an ingested corpus, from its rows and from a speakers CSV."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import pghistory
from django.db.models import F

from corpus.formats.speaker_sheet import SpeakerRow
from corpus.formats.utterances import Utterance
from corpus.models import Corpus, Speaker
from corpus.reading.people import Ages
from corpus.services.history import events_of
from corpus.transcripts.names import name_key
from voxloom.jobs.bulk import copy_rows
from voxloom.speech.errors import BadFileError

_KNOWN = "id", "merged_into", "age_min", "age_max"

type Known = dict[str, tuple[int, tuple[int | None, int | None] | None]]
"""By source id: the speaker's row, and the age that their segments have unless they state another."""


def store_speakers(corpus: Corpus, utterances: Sequence[Utterance]) -> Known:
    """A speaker who is already there is left as they are, even if someone has given them another source id."""
    said: dict[str, tuple[str, Ages | None, str]] = {}
    for row in utterances:
        if row.speaker:
            gender, ages, accent = said.get(row.speaker, ("", None, ""))
            said[row.speaker] = gender or row.gender, ages or row.ages, accent or row.accent
    identified = corpus.speakers.exclude(source_id="").order_by()
    renamed = events_of(Speaker).filter(pgh_obj__corpus=corpus).exclude(source_id=F("pgh_obj__source_id"))
    former = renamed.order_by("pgh_id").values_list("source_id", *(f"pgh_obj__{name}" for name in _KNOWN))
    new = said.keys() - {row[0] for row in former} - set(identified.values_list("source_id", flat=True))
    copy_rows(
        Speaker,
        ["corpus", "name", "source_id", "gender", "accent", "age_min", "age_max"],
        ((corpus.pk, key, key, row[0], row[2], *(row[1] or (None, None))) for key, row in said.items() if key in new),
    )
    rows = [*former.exclude(source_id=""), *identified.values_list("source_id", *_KNOWN)]
    return {
        key: (merged or pk, None if merged or least is None else (least, most)) for key, pk, merged, least, most in rows
    }


def apply_speaker_sheet(corpus: Corpus, path: Path, rows: Sequence[SpeakerRow]) -> Iterator[BadFileError]:
    """Only cells that are new or have changed since the last sheet are applied, so a repeat undoes nobody's edit."""
    speakers = corpus.speakers.select_for_update(no_key=True).defer("words").in_bulk()
    by_id, by_name = {}, defaultdict(set)
    for speaker in speakers.values():
        by_id[speaker.source_id or None] = person = speakers[speaker.merged_into_id or speaker.pk]
        for name in {speaker.name, *speaker.aliases, speaker.source_id} - {""}:
            by_name[name_key(name) or name].add(person)
    with pghistory.context(action=f"Speakers from {path.name}"):
        for line, key, values in rows:
            fitting = {by_id[key]} if key in by_id else by_name[name_key(key) or key]
            if len(fitting) != 1:
                cause = "fits several speakers; give an id" if fitting else "is not a speaker of this corpus; check it"
                yield BadFileError(path, f"line {line}: {key!r} {cause}")
                continue
            (speaker,) = fitting
            changes = {name: value for name, value in values.items() if speaker.imported.get(name) != value}
            if speaker.consent_withdrawn and changes.get("consent_withdrawn") is False:
                yield BadFileError(path, f"line {line}: {key} has withdrawn consent, which only the admin can restore")
            elif changes:
                _apply(speaker, changes)


def _apply(speaker: Speaker, changes: dict[str, object]) -> None:
    speaker.imported |= changes
    if {"age_min", "age_max"} & changes.keys():
        changes |= {name: speaker.imported[name] for name in ("age_min", "age_max")}
    for name, value in changes.items():
        setattr(speaker, name, speaker.attributes | value if name == "attributes" else value)
    speaker.save(update_fields=[*changes, "imported"])
