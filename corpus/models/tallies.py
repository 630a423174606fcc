import pgtrigger
from django.db import models

from corpus.models.corpora import Corpus, Speaker

BLOCK = 2**15
"""Segments are summed in blocks of this many ids."""

_ADD = f"""
    INSERT INTO corpus_revision (corpus_id, block) SELECT DISTINCT corpus_id, id / {BLOCK} FROM ({{0}}) changed;
    INSERT INTO corpus_tally (corpus_id, speaker_id, segments, samples)
    SELECT corpus_id, speaker_id, sum(sign), sum(sign * ("end" - start)) FROM ({{0}}) changed
    WHERE NOT is_superseded AND (verdict = 'accepted' OR (verdict = '' AND kept))
    GROUP BY 1, 2 HAVING sum(sign) <> 0 OR sum(sign * ("end" - start)) <> 0;
    RETURN NULL;
"""
_ROWS = 'SELECT {} AS sign, id, corpus_id, speaker_id, start, "end", is_superseded, verdict, kept FROM {}_rows'


class Tally(models.Model):
    """What one statement added to, or took from, a speaker's good segments.

    Lists sum these rather than millions of segments. Rows are only ever added, so writers never wait for each other.
    """

    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="tallies")
    speaker = models.ForeignKey(Speaker, models.CASCADE, null=True, related_name="tallies")
    segments = models.BigIntegerField()
    samples = models.BigIntegerField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"{self.segments:+} segments"


class Revision(models.Model):
    """A statement wrote to this block of a corpus's segments. Sums of the other blocks still hold."""

    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="revisions")
    block = models.PositiveBigIntegerField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"Revision of block {self.block}"


def _trigger(name: str, operation: pgtrigger.Operation, **signs: int) -> pgtrigger.Trigger:
    return pgtrigger.Trigger(
        name=name,
        when=pgtrigger.After,
        operation=operation,
        level=pgtrigger.Statement,
        referencing=pgtrigger.Referencing(**{side: f"{side}_rows" for side in signs}),
        func=_ADD.format(" UNION ALL ".join(_ROWS.format(sign, side) for side, sign in signs.items())),
    )


TALLYING = (
    _trigger("tally_inserts", pgtrigger.Insert, new=1),
    _trigger("tally_updates", pgtrigger.Update, new=1, old=-1),
    _trigger("tally_deletes", pgtrigger.Delete, old=-1),
)
