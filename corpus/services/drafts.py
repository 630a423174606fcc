"""Drafts: heard once, saved as they go, and resumed where they stopped."""

import functools

import numpy as np
from django.conf import settings

from corpus.formats.names import safe_name
from corpus.models import Corpus, Draft, DraftBlock, Recording
from corpus.options import AlignOptions
from corpus.services.audio import open_audio
from voxloom.jobs.locks import advisory_lock
from voxloom.jobs.progress import Progress
from voxloom.speech import drafting
from voxloom.speech.activity import Activity, detect_activity
from voxloom.speech.drift import has_drifted
from voxloom.speech.errors import BadFileError
from voxloom.speech.processor import reuse_freed_memory
from voxloom.speech.recognisers import Hardware, Recogniser, default_recogniser, load_recogniser, recogniser_identity
from voxloom.speech.recognisers.loading import full_name

_SPOKEN = DraftBlock.objects.exclude(words=[])


@functools.lru_cache(maxsize=2)
def loaded_recogniser(name: str, language: str, hardware: Hardware) -> Recogniser:
    reuse_freed_memory()
    return load_recogniser(name, language, hardware)


def _place_of(name: str) -> str:
    """A trained model's name stands for its folder."""
    folder = settings.VOXLOOM_HOME / "models" / safe_name(name)
    is_taken = name == "none" or name != full_name(name) or "/" in name
    return name if is_taken or not folder.is_dir() else str(folder)


class Listener:
    """Makes the drafts of a job. It loads its model once, and only if something is still to be heard."""

    def __init__(self, options: AlignOptions, corpus_language: str) -> None:
        self.language = options.decode_as or corpus_language
        self.name = options.recogniser or default_recogniser(self.language)
        self._place = _place_of(self.name)
        self.identity = recogniser_identity(self._place)
        self._hardware = Hardware(options.device, options.precision)
        self._second = _place_of(options.second_recogniser)

    def draft_of(self, recording: Recording, progress: Progress) -> Draft:
        key = {"recording": recording, "recogniser": self.identity, "language": self.language}
        with advisory_lock(f"drafts of {recording.pk}"):
            draft = Draft.objects.filter(**key).defer("voice", "level").first() or self._begin(Draft(**key), progress)
            if not draft.is_complete:
                self._go_on(draft, recording, progress)
        if not _SPOKEN.filter(draft=draft).exists():
            raise BadFileError(
                recording.source.path, "no speech was found in it, only silence or noise; check the recording"
            )
        return draft

    def unpaired_drafts(self, corpus: Corpus) -> list[Draft]:
        """The finished drafts of recordings that have no session, from this folder or an earlier one."""
        drafts = Draft.objects.filter(recogniser=self.identity, language=self.language, is_complete=True)
        waiting = drafts.filter(recording__corpus=corpus, recording__session=None, recording__is_replaced=False)
        return list(
            waiting.filter(pk__in=_SPOKEN.values("draft"))
            .select_related("recording__root")
            .defer("voice", "level")
            .order_by("pk")
        )

    def _begin(self, draft: Draft, progress: Progress) -> Draft:
        recording = draft.recording
        progress.begin(f"Finding the speech in {recording.path}")
        with open_audio(recording.source) as pcm:
            activity = detect_activity(pcm)
        draft.voice, draft.level, recording.length = activity.voice.tobytes(), activity.level.tobytes(), activity.length
        with progress.commit():
            recording.save(update_fields=["length"])
            draft.save()
        return draft

    def _go_on(self, draft: Draft, recording: Recording, progress: Progress) -> None:
        activity, done = _activity(draft), set(draft.blocks.values_list("start", flat=True))
        if blocks := [block for block in drafting.plan_blocks(activity) if block.start not in done]:
            progress.begin(f"Recognising {recording.path}", sum(block.length for block in blocks))
            with open_audio(recording.source) as pcm:
                for heard in self._drafter().draft(pcm, activity, blocks):
                    rows = [
                        DraftBlock(draft=draft, start=start, end=end, words=words)
                        for (start, end), words in heard.items()
                    ]
                    with progress.commit():
                        DraftBlock.objects.bulk_create(rows)
                    progress.advance(sum(block.length for block in heard))
            progress.log(f"Recognised {len(blocks)} blocks of {recording.path}; {len(done)} were already saved.")
        draft.is_complete = True
        with progress.commit():
            draft.save(update_fields=["is_complete"])

    def _drafter(self) -> drafting.Drafter:
        recogniser = loaded_recogniser(self._place, self.language, self._hardware)
        if recogniser.takes_language or self._second == "none":
            return drafting.Drafter(recogniser)
        second = functools.partial(loaded_recogniser, self._second, self.language, Hardware(self._hardware.device))
        return drafting.Drafter(recogniser, functools.partial(has_drifted, language=self.language), second)


def read_draft(draft: Draft) -> drafting.Draft:
    blocks = draft.blocks.values_list("words", flat=True).iterator(chunk_size=100)
    return drafting.Draft([drafting.DraftWord(*word) for words in blocks for word in words], _activity(draft))


def _activity(draft: Draft) -> Activity:
    voice, level, length = Draft.objects.values_list("voice", "level", "recording__length").get(pk=draft.pk)
    return Activity(np.frombuffer(voice, np.uint8), np.frombuffer(level, np.uint8), length)
