"""Giving unpaired recordings to the sessions whose transcripts hold what they say."""

from collections.abc import Iterator, Sequence

from corpus.alignment.align import place_in
from corpus.alignment.locate import shortlist
from corpus.models import Corpus, Draft, Session, Turn
from corpus.services.alignments import turn_texts
from corpus.services.drafts import read_draft
from corpus.services.sessions import attach
from voxloom.jobs.progress import Progress
from voxloom.speech.text import text_keys

_AFTER_THE_PAIRED = 100_000
_CLEAR_LEAD = 1.1


def locate_recordings(corpus: Corpus, drafts: Sequence[Draft], progress: Progress) -> None:
    """Attach each draft's recording to the one transcript that fits it clearly best, if there is one."""
    if not drafts:
        return
    progress.begin("Looking for the transcripts of unpaired recordings", corpus.sessions.count())
    keys = {
        draft.pk: text_keys(" ".join(word.text for word in read_draft(draft).words), corpus.language)
        for draft in drafts
    }
    candidates = shortlist(keys, _transcripts(corpus, progress))
    for draft in drafts:
        heard = read_draft(draft)
        fits = [
            (place, session)
            for session in Session.objects.filter(pk__in=candidates[draft.pk])
            if (place := place_in(heard, turn_texts(list(session.turns.all())), corpus.language))
        ]
        fits.sort(key=lambda fit: -fit[0].evidence)
        if fits and all(fits[0][0].evidence > _CLEAR_LEAD * other.evidence for other, _ in fits[1:]):
            place, session = fits[0]
            with progress.commit():
                attach(draft.recording, session, order=_AFTER_THE_PAIRED + place.word)
            progress.log(f"{draft.recording.path} was located in {session.name}.")
        elif fits:
            progress.log(f"{draft.recording.path} fits {' and '.join(s.name for _, s in fits)} about equally.")


def _transcripts(corpus: Corpus, progress: Progress) -> Iterator[tuple[int, list[str]]]:
    for session in corpus.sessions.values_list("pk", flat=True):
        texts = Turn.objects.filter(session=session).values_list("text", flat=True)
        yield session, text_keys(" ".join(texts), corpus.language)
        progress.advance()
