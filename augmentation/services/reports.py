"""What an augmentation made, or would make, as JSON."""

import itertools
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from django.db.models import Count

from augmentation.models import Reply
from augmentation.paraphrase.interface import Fault
from augmentation.paraphrase.variety import overused_words
from augmentation.planning.slots import slot_at
from augmentation.services.clips import BYTES_A_CLIP
from augmentation.services.generation import Generation
from augmentation.services.group import Chosen
from augmentation.services.material import Material
from augmentation.services.paraphrases import Paraphraser
from augmentation.services.voices import Speaking, Voices
from augmentation.services.writing import Scriptwriter
from augmentation.synthesis.manner import manner_of
from corpus.models import Segment, Speaker
from corpus.services.audio import read_audio
from voxloom.speech.spans import to_hours

_SAMPLES, _MEASURED = 10, 12


def models_used(material: Material, paraphraser: Paraphraser | None, voices: Voices) -> dict[str, Any]:
    sent, written = paraphraser.spent() if paraphraser else (0, 0)
    return {
        "source": str(material.dataset),
        "language": material.language,
        "llm": paraphraser and paraphraser.llm,
        "prompt": paraphraser and asdict(paraphraser.brief),
        "tts": voices.tts,
        "is_cloned": voices.clones,
        "tokens": {"in": sent, "out": written},
    }


def clips_made(material: Material, generation: Generation) -> dict[str, Any]:
    kept, faults = list(itertools.chain(*generation.kept)), sum(generation.faults, Counter[Fault]())
    texts, real = [segment.text for segment in kept], [sentence.text for sentence in material.sentences]
    return {
        "real_cuts": len(material.real),
        "real_hours": to_hours(sum(cut.length for cut in material.real)),
        "synthetic_cuts": len(kept),
        "synthetic_hours": to_hours(sum(segment.span.length for segment in kept)),
        "ratio": len(kept) / len(material.real),
        "tried": len(kept) + faults.total(),
        "rejections": dict(faults.most_common()),
        "voices": list(itertools.starmap(_voice, zip(generation.pool, generation.kept, strict=True))),
        "overused": overused_words(texts, real, material.language),
    }


def preview(
    material: Material, writer: Scriptwriter, voices: Voices, pool: Sequence[Chosen], *, total: int
) -> dict[str, Any]:
    slots = [slot_at(number, sentences=len(material.sentences), voices=len(pool)) for number in range(_SAMPLES)]
    written = list(writer.write(slots))
    passed = max(sum(not fault for *_, fault in written), 1) / _SAMPLES
    replies = Reply.objects.filter(pk__in=[row.reply_id for _, row, _ in written if row]).annotate(
        n=Count("paraphrases")
    )
    tokens = sum(reply.tokens_in + reply.tokens_out for reply in replies) / max(sum(reply.n for reply in replies), 1)
    return {
        **models_used(material, writer.paraphraser, voices),
        "is_dry_run": True,
        "voices": [_person(chosen.speaker) | {"base_voice": voices.base_voice(chosen)} for chosen in pool],
        "samples": [
            {"sentence": material.sentences[slot.sentence].text, "text": text, "fault": fault}
            for slot, (text, _, fault) in zip(slots, written, strict=True)
        ],
        "estimate": {
            "clips": total,
            "sentences": round(total / passed),
            "tokens": round(tokens * total / passed),
            "megabytes": round(total * BYTES_A_CLIP / 1e6),
        },
    }


def _person(speaker: Speaker) -> dict[str, Any]:
    return {"reference_speaker": speaker.pk, "gender": speaker.gender, "accent": speaker.accent}


def _voice(speaking: Speaking, kept: Sequence[Segment]) -> dict[str, Any]:
    voice, reference = speaking.voice, speaking.reference
    clips = [read_audio(segment.recording.source, segment.span) for segment in kept[:_MEASURED]]
    return _person(voice.reference_speaker) | {
        "id": voice.pk,
        "name": voice.speaker.name,
        "base_voice": voice.base_voice,
        "clips": len(kept),
        "reference": manner_of([sound.at_16k for sound in reference.sounds], reference.texts)._asdict(),
        "measured": manner_of(clips, [segment.text for segment in kept[:_MEASURED]])._asdict(),
    }
