"""What the leak check needs from the database, and the check between datasets."""

import os
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from django.db import connection
from msgspec.structs import replace

from corpus.datasets.pool import Pool
from corpus.models import Speaker
from corpus.models.lineage import ANCESTRY
from voxloom.speech.cuts import TEST, TRAIN, Cut

LEAKS_SHOWN = 10


def leaks_between(trained: Iterable[Cut], tested: Iterable[Cut]) -> tuple[list[str], list[str]]:
    """Some rows that share audio, and some that share a speaker."""
    with Path(os.devnull).open("wb") as nowhere:
        pool = Pool(nowhere, people=identities(), sessions={}, balance=())
        for split, cuts in ((TEST, tested), (TRAIN, trained)):
            for cut in cuts:
                pool.add(replace(cut, split=split), "")
    add_sources(pool)
    audio, speakers = (pool.leaks(of_speakers=kind)[:LEAKS_SHOWN] for kind in (False, True))
    return [leak.spelled(pool.entries) for leak in audio], [leak.spelled(pool.entries) for leak in speakers]


def add_sources(pool: Pool) -> set[int]:
    """Make each derived cut answer for the segments that it came from. Returns their speakers."""
    sources, speakers = defaultdict(list), set[int]()
    with connection.cursor() as cursor:
        cursor.execute(
            f'SELECT child, checksum, start, "end", speaker_id FROM ({ANCESTRY}) ancestry '
            "JOIN corpus_segment segment ON segment.id = ancestor "
            "JOIN corpus_recording recording ON recording.id = recording_id"
        )
        for child, *source in cursor:
            sources[child].append(source)
    for index, entry in enumerate(pool.entries if sources else ()):
        for checksum, start, end, speaker in (source for pk in entry.segments for source in sources.get(pk, ())):
            pool.add_source(index, checksum, start, end, speaker)
            speakers.update([speaker] if speaker else [])
    return speakers


def identities() -> dict[int, str]:
    """A source id means one person in every corpus. A name does so only within its own."""
    rows = list(Speaker.objects.order_by().values_list("pk", "merged_into", "source_id", "name", "corpus__name"))
    keys = {pk: source_id or f"{name} of {corpus}" for pk, _, source_id, name, corpus in rows}
    joined: dict[str, str] = {}

    def person(key: str) -> str:
        while key in joined:
            key = joined[key]
        return key

    # Merges in different corpora may share a source id, and so form a chain.
    for merged, kept in sorted((keys[pk], keys[into]) for pk, into, *_ in rows if into):
        if person(merged) != person(kept):
            joined[person(merged)] = person(kept)
    return {pk: person(key) for pk, key in keys.items()}
