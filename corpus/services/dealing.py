"""Giving a new dataset's cuts their splits, and saying what is odd about the result."""

from collections import Counter
from collections.abc import Iterable, Iterator

from django.db import connection

from corpus.datasets.pool import Pool
from corpus.models import Corpus, Dataset
from corpus.options import DatasetOptions
from corpus.services.selection import Selection
from voxloom.speech.cuts import DEV, SPLITS, TEST, TRAIN
from voxloom.speech.errors import VoxloomError

_FAR = 1.5
_SITTING = "coalesce('s' || recording.session_id, 'r' || recording.id)"
_TIES = {"speaker": f"coalesce('p' || segment.speaker_id, {_SITTING})", "session": _SITTING, "segment": "segment.id"}
_SEGMENTS = "corpus_segment segment JOIN corpus_recording recording ON recording.id = segment.recording_id"


def deal_splits(pool: Pool, options: DatasetOptions, selection: Selection) -> Iterator[str]:
    """Yields the notes for its report."""
    if not (undealt := [entry for entry in pool.entries if not entry.split]):
        return
    by, earlier = options.split_by, selection.splits_from or Dataset.objects.filter(name=options.name).first()
    before = _earlier_splits(earlier, selection.corpora, by=by) if earlier else {}
    kept = before if selection.splits_from else {}
    count = pool.split(by=by, dev=options.dev, test=options.test, seed=options.seed, kept=kept)
    lengths = Counter[str]()
    for entry in undealt:
        lengths[entry.split] += entry.length
    filled, shares = {entry.split for entry in pool.entries}, {TEST: options.test, DEV: options.dev}
    cause = f"no {by} may be in two splits, nor any overlapping speech, and that leaves {count} to deal"
    if any(shares.values()) and filled == {TRAIN}:
        other = "--split-by segment" if by == "session" else "--split-by session or segment"
        raise VoxloomError(f"it cannot be split: {cause}; use {other}, or --dev 0 --test 0, or --benchmark")
    for split, share in shares.items():
        if share and split not in filled:
            yield f"The {split} split is empty: {cause}."
        elif share and lengths[split] and not 1 / _FAR < (got := lengths[split] / lengths.total()) / share < _FAR:
            yield f"The {split} split has {got:.0%} of the hours, not {share:.0%}: {cause}."
    if moved := sum(any(before.get(pk, entry.split) != entry.split for pk in entry.segments) for entry in undealt):
        remedy = "" if kept else f"; --splits-from {earlier} keeps them there"
        yield f"Cuts whose {by} was in another split in {earlier}: {moved:,}{remedy}."


def _earlier_splits(dataset: Dataset, corpora: Iterable[Corpus], *, by: str) -> dict[int, str]:
    """The split that `dataset` gave each segment, or its speaker or session. Of two, it is the nearer to training."""
    with connection.cursor() as cursor:
        cursor.execute(
            f"""
            WITH dealt AS (
                SELECT {_TIES[by]} AS tie, min(array_position(%s::text[], cut.split::text)) - 1 AS rank
                FROM corpus_cut cut, unnest(cut.segments) member, {_SEGMENTS}
                WHERE cut.dataset_id = %s AND segment.id = member GROUP BY 1
            )
            SELECT segment.id, rank FROM {_SEGMENTS} JOIN dealt ON tie = {_TIES[by]}
            WHERE segment.corpus_id = ANY(%s) AND NOT segment.is_superseded
            """,
            [list(SPLITS), dataset.pk, [corpus.pk for corpus in corpora]],
        )
        return {segment: SPLITS[rank] for segment, rank in cursor}
