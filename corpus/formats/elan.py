"""ELAN's EAF. Speech is on the tiers that have no parent; the others hold glosses and translations.

pympi refuses files that the schema allows, and never returns from an annotation that refers to itself.
"""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from lxml import etree

from corpus.formats.reading import MAX_BYTES_FOR_ONE_RECORDING, Reading, suffix_of
from corpus.formats.rows import each
from corpus.formats.tiers import spoken_tiers
from corpus.formats.timed import audio_for, speaker_named
from corpus.formats.utterances import Found, Utterance
from corpus.formats.values import as_string, read_time
from voxloom.speech.errors import BadFileError

_DEEPEST_TIER = 100


def claims(path: Path, reading: Reading) -> bool:
    return suffix_of(path) == ".eaf"


def read(path: Path, reading: Reading) -> Found:
    document = _opened(path, reading)
    tiers = {tier.get("TIER_ID", ""): tier for tier in document.iterfind("TIER")}
    top = [name for name, tier in tiers.items() if not tier.get("PARENT_REF")]
    names = list(tiers) if reading.tiers else [name for name in top if tiers[name].get("PARTICIPANT")] or top
    speakers = spoken_tiers(path, names, reading.tiers)
    media = document.findall("HEADER/MEDIA_DESCRIPTOR")
    medium: Any = min(media, key=lambda medium: not medium.get("MIME_TYPE", "").startswith("audio"), default={})
    urls = filter(None, map(medium.get, ["RELATIVE_MEDIA_URL", "MEDIA_URL"]))
    audio = audio_for(path, reading, *(unquote(url).rpartition(":")[2] for url in urls))
    slots = {slot.get("TIME_SLOT_ID"): slot.get("TIME_VALUE") for slot in document.iterfind("TIME_ORDER/TIME_SLOT")}
    annotations = {found.get("ANNOTATION_ID"): found for found in document.iterfind("TIER/ANNOTATION/*")}

    def utterances(place: str, item: tuple[str, Any]) -> Iterator[Utterance]:
        tier, annotation = item
        if text := as_string(annotation.findtext("ANNOTATION_VALUE")):
            aligned = _aligned(annotation, annotations)
            times = [slots.get(aligned.get(key, "")) for key in ("TIME_SLOT_REF1", "TIME_SLOT_REF2")]
            if None in times:
                raise ValueError("it is not aligned to a time; give it one in ELAN")
            start, end = ((read_time(time) + int(medium.get("TIME_ORIGIN", 0))) / 1000 for time in times)
            speaker = speaker_named(tiers[tier].get("PARTICIPANT") or speakers[tier])
            yield Utterance(path, place, audio, text, start, end, speaker=speaker)

    items = (
        (f"tier {tier}, annotation {number}", (tier, annotation))
        for tier in speakers
        for number, annotation in enumerate(tiers[tier].iterfind("ANNOTATION/*"), 1)
    )
    return each(path, items, utterances)


def _aligned(annotation: Any, annotations: Mapping[str, Any]) -> Any:
    """The annotation whose times this one has."""
    for _ in range(_DEEPEST_TIER):
        if (parent := annotation.get("ANNOTATION_REF")) is None:
            return annotation
        annotation = annotations.get(parent, annotation)
    raise ValueError("it refers to no annotation that has a time; save the file again from ELAN")


def _opened(path: Path, reading: Reading) -> Any:
    data = reading.data(path, limit=MAX_BYTES_FOR_ONE_RECORDING)
    try:
        document = etree.fromstring(data, etree.XMLParser(resolve_entities="internal", remove_comments=True))
    except etree.XMLSyntaxError as error:
        raise BadFileError(path, f"line {error.lineno}: it is not a whole EAF file; save it again from ELAN") from error
    if document.xpath("HEADER[@TIME_UNITS != 'milliseconds']"):
        raise BadFileError(path, "its times are not in milliseconds; save it again from ELAN")
    return document
