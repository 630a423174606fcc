"""Synthetic clips: from those stored, or else spoken, transcribed back and stored."""

import itertools
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import NamedTuple

import soundfile
from django.conf import settings
from django.db.models import Q

from augmentation.models import Paraphrase, SyntheticUtterance
from augmentation.services.material import Material, Sentence
from augmentation.services.verifying import Verifier
from augmentation.services.voices import Speaking
from augmentation.synthesis.interface import Line, Sound, Synthesiser
from corpus.alignment.scores import Reason, Scores
from corpus.models import Corpus, Segment
from corpus.reading.recordings import examine
from corpus.services.digests import digest_of
from corpus.services.naming import corpora_of
from corpus.services.recordings import Arrival, media_root_for, store_recordings
from voxloom.jobs.locks import advisory_lock
from voxloom.jobs.progress import Progress
from voxloom.speech.files import written_whole
from voxloom.speech.samples import to_pcm16
from voxloom.speech.spans import MAX_CLIP, to_seconds

BYTES_A_CLIP = 150_000
_BATCH = 128
_SOURCE = "Synthetic speech, made by `voxloom augment`."


class Script(NamedTuple):
    """A text that has passed its checks, and who is to say it."""

    text: str
    source: Sentence
    paraphrase: Paraphrase | None
    speaking: Speaking


def synthetic_folder() -> Path:
    (folder := Path(settings.VOXLOOM_HOME, "media", "synthetic")).mkdir(parents=True, exist_ok=True)
    return folder


def synthetic_corpus(material: Material, voices: Sequence[Corpus]) -> Corpus:
    """It is apart from the real corpora, so that none of their exports or datasets takes it in unasked."""
    sources = {*corpora_of(material.dataset), *voices}
    licences = {part for corpus in sources for part in corpus.licence.split("; ")}
    stem = f"{material.dataset.name[:70]}-synthetic"
    for name in itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2))):
        if not Corpus.objects.filter(~Q(language=material.language, source__startswith=_SOURCE), name=name).exists():
            break
    corpus, _ = Corpus.objects.get_or_create(name=name, defaults={"language": material.language, "source": _SOURCE})
    corpus.licence = "; ".join(sorted({*licences, *corpus.licence.split("; ")} - {""}))
    corpus.save(update_fields=["licence"])
    return corpus


@dataclass(frozen=True, slots=True)
class Studio:
    corpus: Corpus
    synthesiser: Synthesiser
    verifier: Verifier
    max_cer: float
    progress: Progress

    def record(self, scripts: Sequence[Script]) -> list[SyntheticUtterance | None]:
        """None for one that gave no clip."""
        keys = [digest_of(s.speaking.voice.key, self.verifier.identity, s.source.text, s.text) for s in scripts]
        stored = SyntheticUtterance.objects.filter(key__any=keys)
        known = set(stored.values_list("key", flat=True))
        wanted = {key: script for key, script in zip(keys, scripts, strict=True) if key not in known}
        for batch in itertools.batched(wanted.items(), _BATCH):
            self._make(dict(batch))
        found = {row.key: row for row in stored.select_related("segment").defer("segment__words")}
        return [found.get(key) for key in keys]

    def _make(self, scripts: dict[str, Script]) -> None:
        lines = [
            Line(s.text, s.speaking.reference, s.speaking.voice.settings, int(k[:8], 16)) for k, s in scripts.items()
        ]
        spoken = zip(scripts, self.synthesiser.speak(lines), strict=True)
        sounds = {key: sound for key, sound in spoken if 0.1 < len(sound.audio) / sound.rate < to_seconds(MAX_CLIP)}
        if not sounds:
            return
        heard = self.verifier.hear(
            [sound.at_16k for sound in sounds.values()], [scripts[key].text for key in sounds], good_cer=self.max_cer
        )
        # Another run may have made some of them meanwhile, and its files must stay as they are.
        with advisory_lock(f"clips of {self.corpus.pk}"):
            known = set(SyntheticUtterance.objects.filter(key__any=sounds).values_list("key", flat=True))
            new = {key: own for key, own in zip(sounds, heard, strict=True) if key not in known}
            self.progress.confirm()
            arrivals = _written({key: sounds[key] for key in new})
            with self.progress.commit():
                self._store({key: scripts[key] for key in new}, arrivals, list(new.values()))

    def _store(self, scripts: dict[str, Script], arrivals: list[Arrival], heard: list[tuple[str, Scores]]) -> None:
        recordings = store_recordings(self.corpus, arrivals)
        segments = Segment.objects.bulk_create(
            Segment(
                corpus=self.corpus,
                recording_id=recording,
                start=0,
                end=arrival.examined.length,
                speaker=script.speaking.voice.speaker,
                text=script.text,
                origin=Segment.Origin.SYNTHETIC,
                heard=said,
                kept=scores.cer <= self.max_cer,
                reason="" if scores.cer <= self.max_cer else Reason.HIGH_CER,
                **asdict(scores),
            )
            for script, recording, arrival, (said, scores) in zip(
                scripts.values(), recordings, arrivals, heard, strict=True
            )
        )
        Segment.derived_from.through.objects.bulk_create(
            Segment.derived_from.through(from_segment=segment, to_segment_id=source)
            for segment, script in zip(segments, scripts.values(), strict=True)
            for source in {script.source.segment_id, *script.speaking.segments}
        )
        SyntheticUtterance.objects.bulk_create(
            SyntheticUtterance(
                key=key,
                segment=segment,
                source_id=script.source.segment_id,
                sentence=script.source.text,
                paraphrase=script.paraphrase,
                voice=script.speaking.voice,
                verifier=self.verifier.name,
                run=self.progress.run,
            )
            for segment, (key, script) in zip(segments, scripts.items(), strict=True)
        )


def _written(sounds: dict[str, Sound]) -> list[Arrival]:
    root, arrivals = media_root_for(folder := synthetic_folder()), []
    for key, (audio, rate) in sounds.items():
        (path := folder / key[:2] / f"synthetic-{key[:20]}.flac").parent.mkdir(exist_ok=True)
        with written_whole(path) as file:
            soundfile.write(file, to_pcm16(audio), rate, format="FLAC")
        arrivals.append(Arrival(root, str(path.relative_to(root.path)), examine(str(path))))
    return arrivals
