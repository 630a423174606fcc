"""ELAN's EAF. Speech is on the tiers that have no parent; the others hold glosses and translations."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from corpus.formats.reading import Reading, suffix_of
from corpus.formats.rows import each
from corpus.formats.tiers import spoken_tiers
from corpus.formats.timed import audio_for, speaker_named
from corpus.formats.utterances import Found, Utterance
from corpus.formats.values import as_string
from voxloom.speech.errors import BadFileError


def claims(path: Path, reading: Reading) -> bool:
    return suffix_of(path) == ".eaf"


def read(path: Path, reading: Reading) -> Found:
    document = _opened(reading.boundary.require(path))
    about = {name: tier[2] for name, tier in document.tiers.items()}
    top = [name for name in about if not about[name].get("PARENT_REF")]
    names = list(about) if reading.tiers else [name for name in top if about[name].get("PARTICIPANT")] or top
    speakers = spoken_tiers(path, names, reading.tiers)
    media = sorted(document.media_descriptors, key=lambda medium: not medium.get("MIME_TYPE", "").startswith("audio"))
    urls = (medium.get(key) for medium in media[:1] for key in ("RELATIVE_MEDIA_URL", "MEDIA_URL"))
    audio = audio_for(path, reading, *(unquote(url).rpartition(":")[2] for url in urls if url))
    origin = media[0].get("TIME_ORIGIN", "0") if media else "0"

    def utterances(place: str, item: tuple[str, Any]) -> Iterator[Utterance]:
        tier, (start, end, text, *_) = item
        if start is None or end is None:
            raise ValueError("it is not aligned to a time; give it one in ELAN")
        speaker = speaker_named(about[tier].get("PARTICIPANT") or speakers[tier])
        times = (start + int(origin)) / 1000, (end + int(origin)) / 1000
        yield Utterance(path, place, audio, as_string(text), *times, speaker=speaker)

    for tier in speakers:
        try:
            numbered = enumerate(document.get_annotation_data_for_tier(tier), 1)
        except KeyError as error:
            raise BadFileError(path, f"tier {tier} refers to {error}, which is not there; save it again") from error
        items = ((f"tier {tier}, annotation {n}", (tier, row)) for n, row in numbered if as_string(row[2]))
        yield from each(path, items, utterances)


def _opened(path: Path) -> Any:
    from pympi import Eaf

    try:
        return Eaf(str(path), suppress_version_warning=True)
    except Exception as error:  # pympi raises the bare class for XML that is damaged.
        raise BadFileError(path, "it is not a whole EAF file; save it again from ELAN") from error
