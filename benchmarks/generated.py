"""Rows shaped like a parliament's corpus (three quarters) and like Common Voice (the rest), with no real audio."""

import itertools
import json
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path
from typing import Any

import numpy as np
from django.db import connection

from corpus.models import Alignment, Corpus, MediaRoot, Recording, Segment, Session, Speaker, Turn
from voxloom.jobs.bulk import copy_rows

COMMON_WORD, RARE_WORD, ABSENT_WORD = "prosím", "zriedkavosť", "nikdynepovedané"

_IN_A_SESSION, _IN_A_TURN, _MEMBERS, _CLIPS_EACH = 200, 5, 800, 40
_SYLLABLES = [consonant + vowel for consonant in "bčdhjklmnprsštvzž" for vowel in "aáeiíou"]
_RECORDING = "id corpus session root path name checksum size modified_ns rate length"
_SEGMENT = "corpus recording start end speaker text heard origin cer wer kept reason verdict source_split"
_REPORT = {"kept_s": 3600, "audio_s": 5000, "kept_words": 7000, "words": 7400, "lost_s": {}, "lost_words": {}}


def generate(count: int, folder: Path) -> None:
    """Indexes are built after the rows are in, which is quicker and gives the same ones."""
    random, sessions, clips = np.random.default_rng(0), count * 3 // 4 // _IN_A_SESSION, count // 4
    words = np.array(
        [COMMON_WORD, *("".join(random.choice(_SYLLABLES, random.integers(1, 5))) for _ in range(100_000))], object
    )
    popularity = np.cumsum(1 / np.arange(1, len(words) + 1))

    def texts(rows: int, length: int) -> list[str]:
        drawn = words[np.searchsorted(popularity, random.random((rows, length)) * popularity[-1])]
        return [" ".join(row) for row in drawn.tolist()]

    root = MediaRoot.objects.create(name="generated", path=str(folder)).pk
    chamber, voices = (Corpus.objects.create(name=name, language="sk").pk for name in ("chamber", "voices"))
    genders, names = ["female", "male"], texts(_MEMBERS, 2)
    members = ((n + 1, chamber, names[n].title(), f"m{n}", genders[n % 2], 1935 + n % 60) for n in range(_MEMBERS))
    copy_rows(Speaker, "id corpus name source_id gender birth_year".split(), members)
    ids = {n: f"{n * 2654435761 % 2**32:032x}" * 4 for n in range(_MEMBERS + 1, _MEMBERS + 2 + clips // _CLIPS_EACH)}
    contributors = ((n, voices, key, key, genders[n % 2], 20 + n % 7 * 10, 29 + n % 7 * 10) for n, key in ids.items())
    copy_rows(Speaker, "id corpus name source_id gender age_min age_max".split(), contributors)
    numbers = range(1, sessions + 1)
    days = ((n, chamber, f"sitting-{n}", date(2001, 1, 1) + timedelta(n * 8000 // sessions)) for n in numbers)
    copy_rows(Session, "id corpus name date".split(), days)
    report = json.dumps(_REPORT | {"speakers": []})
    passes = ((n, "generated", "{}", "[]", report, b"", "2024-01-01") for n in numbers)
    copy_rows(Alignment, "session recogniser options losses report word_times created_at".split(), passes)
    long = ((n, chamber, n, root, f"{n}.opus", f"sitting-{n}", f"{n:064x}", 1, 1, 48000, 80_000_000) for n in numbers)
    short = (
        (n, voices, None, root, f"clips/{n}.mp3", f"clip-{n}", f"{n:064x}", 1, 1, 48000, 40_000 + n % 80_000)
        for n in range(sessions + 1, sessions + clips + 1)
    )
    copy_rows(Recording, _RECORDING.split(), itertools.chain(long, short))

    def sitting(n: int) -> tuple[list[Any], list[Any]]:
        said, speakers = (
            texts(_IN_A_SESSION, 35),
            (random.zipf(1.3, _IN_A_SESSION // _IN_A_TURN) % _MEMBERS + 1).tolist(),
        )
        said[0] += f" {RARE_WORD}" * (n % (sessions // 20 or 1) == 0)
        errors, lengths = (
            random.exponential(0.1, len(said)).tolist(),
            random.integers(32_000, 400_000, len(said)).tolist(),
        )
        segments = [
            (
                *(chamber, n, i * 400_000, i * 400_000 + lengths[i], speakers[i // _IN_A_TURN], text, text, "aligned"),
                *(cer, 2 * cer, cer < 0.5, "" if cer < 0.5 else "high_cer", "accepted" if n % 50 == i == 1 else "", ""),
            )
            for i, (text, cer) in enumerate(zip(said, errors, strict=True))
        ]
        turns = [(n, i, who, " ".join(said[i * _IN_A_TURN :][:_IN_A_TURN])) for i, who in enumerate(speakers)]
        return segments, turns

    def clip_rows() -> Iterator[tuple[Any, ...]]:
        for batch in itertools.batched(range(clips), 10_000):
            for n, text in zip(batch, texts(len(batch), 10), strict=True):
                recording, speaker = sessions + 1 + n, _MEMBERS + 1 + n // _CLIPS_EACH
                yield (
                    voices,
                    recording,
                    0,
                    40_000 + recording % 80_000,
                    speaker,
                    text,
                    "",
                    "ingested",
                    None,
                    None,
                    True,
                    "",
                    "",
                    "train",
                )

    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT indexname, indexdef FROM pg_indexes "
            "WHERE tablename IN ('corpus_segment', 'corpus_turn') AND indexdef NOT LIKE 'CREATE UNIQUE%'"
        )
        indexes = cursor.fetchall()
        cursor.execute("".join(f"DROP INDEX {name};" for name, _ in indexes))
        for segments, turns in map(sitting, numbers):
            copy_rows(Segment, _SEGMENT.split(), segments)
            copy_rows(Turn, ["session", "order", "speaker", "text"], turns)
        copy_rows(Segment, _SEGMENT.split(), clip_rows())
        cursor.execute("SET maintenance_work_mem = '1GB'")
        for _, definition in indexes:
            cursor.execute(definition)
        for table in ("corpus_speaker", "corpus_session", "corpus_recording"):
            cursor.execute(f"SELECT setval(pg_get_serial_sequence('{table}', 'id'), max(id)) FROM {table}")
        cursor.execute("VACUUM ANALYZE")
