"""What the recogniser heard in any span of a recording."""

from corpus.models import Draft, DraftBlock
from voxloom.speech.drafting import DraftWord
from voxloom.speech.spans import Span


class Drafts:
    """Those that the current alignments were made from."""

    def __init__(self, recording: int | None = None) -> None:
        drafts = Draft.objects.filter(alignments__is_current=True)
        self._ids = dict((drafts.filter(recording=recording) if recording else drafts).values_list("recording", "pk"))

    def words_in(self, recording: int | None, span: Span) -> list[DraftWord]:
        if recording not in self._ids:
            return []
        blocks = DraftBlock.objects.filter(draft=self._ids[recording], start__lt=span.end, end__gt=span.start)
        words = (DraftWord(*word) for block in blocks.values_list("words", flat=True) for word in block)
        return [word for word in words if span.start <= (word.start + word.end) / 2 < span.end]
