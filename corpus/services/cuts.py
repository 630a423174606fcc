"""Segments and frozen cuts, as the Cuts that are played, exported and trained on."""

import itertools
from collections.abc import Iterable, Iterator

import msgspec
from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast
from msgspec.structs import replace

from corpus import models
from corpus.alignment.differences import time_words
from corpus.models.segments import SegmentQuerySet
from corpus.services.hearing import Drafts
from voxloom.jobs.bulk import stream_rows
from voxloom.speech.cuts import Cut, Source, Supervision, Track, span_name
from voxloom.speech.spans import Span

_SOURCE = "root", "path", "checksum", "channel", "rate", "channels", "length", "name", "id"
_decode_tracks = msgspec.json.Decoder(list[tuple[int, int, int, int, float, float]]).decode
_decode_supervisions = msgspec.json.Decoder(tuple[Supervision, ...]).decode


def segment_cuts(segments: SegmentQuerySet, *, with_splits: bool = False) -> Iterator[Cut]:
    """Conversation by conversation, in the order spoken. `with_splits` gives each the split that it came with."""
    roots, languages = _roots(), dict(models.Corpus.objects.values_list("pk", "language"))
    rows = (
        segments.with_ages()
        .order_by("corpus_id", "recording__name", "start", "end", "id")
        .values_list(
            *("start", "end", "text", "speaker__name", "speaker", "id", "speaker__gender", "gender", "youngest"),
            *("oldest", "speaker__accent", "origin", "corpus", "source_split"),
            *(f"recording__{name}" for name in _SOURCE),
        )
    )
    source, last, repeats = Source("", ""), "", 0
    for row in itertools.chain.from_iterable(stream_rows(rows)):
        start, end, text, name, speaker, pk, gender, own_gender, youngest, oldest, accent, origin, corpus, split = row[
            :14
        ]
        if row[-1] != source.recording_id:
            source = Source(roots[row[14]] + row[15], *row[16:])
        is_whole = not start and end == source.length
        cut_name = source.name if is_whole else span_name(source.name, start, end)
        repeats, last = (repeats + 1 if cut_name == last else 1), cut_name
        supervision = Supervision(
            Span(0, end - start), text, name, speaker, pk, gender or own_gender, youngest, oldest, accent or "",
            origin == "synthetic",
        )  # fmt: skip
        yield Cut(
            (Track(source, Span(start, end)),),
            (supervision,),
            cut_name if repeats == 1 else f"{cut_name}-{repeats}",
            source.name,
            start,
            languages[corpus],
            split if with_splits else "",
        )


def frozen_cuts(cuts: QuerySet[models.Cut]) -> Iterator[Cut]:
    """Split by split, and within each, conversation by conversation."""
    roots = _roots()
    texts = Cast("tracks", TextField()), Cast("supervisions", TextField())
    rows = cuts.order_by("id").values_list(*texts, "name", "conversation", "offset", "language", "split", "id")
    for batch in stream_rows(rows):
        stored = [_decode_tracks(row[0]) for row in batch]
        recordings = models.Recording.objects.filter(pk__any={track[0] for tracks in stored for track in tracks})
        found = recordings.order_by().values_list(*_SOURCE)
        sources = {row[-1]: Source(roots[row[0]] + row[1], *row[2:]) for row in found}
        for tracks, row in zip(stored, batch, strict=True):
            placed = [Track(_named(sources[t[0]], row[3]), Span(t[1], t[2]), t[3], t[4], t[5]) for t in tracks]
            yield Cut(tuple(placed), _decode_supervisions(row[1]), *row[2:])


def word_by_word(cuts: Iterable[Cut]) -> Iterator[Cut]:
    """With a supervision for each word."""
    drafts = Drafts()
    for cut in cuts:
        track, words = cut.tracks[0], list[Supervision]()
        for part in cut.supervisions:
            span = part.span.shifted(track.span.start)
            heard = drafts.words_in(track.source.recording_id, span) if cut.is_plain else []
            timed = time_words(part.text, span, heard, cut.language)
            words += [replace(part, text=word, span=place.shifted(-track.span.start)) for word, place in timed]
        yield replace(cut, supervisions=tuple(words))


def _named(source: Source, conversation: str) -> Source:
    """Two corpora may each have a recording of one name. The dataset's name for it is unique."""
    return source if source.name == conversation else replace(source, name=conversation)


def _roots() -> dict[int, str]:
    return {pk: path.rstrip("/") + "/" for pk, path in models.MediaRoot.objects.values_list("pk", "path")}
