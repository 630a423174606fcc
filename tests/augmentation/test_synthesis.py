import json
import shutil

import numpy as np
import pytest

from augmentation.endpoints import Endpoint
from augmentation.synthesis.endpoint import SpeechEndpoint
from augmentation.synthesis.interface import Line, Phrase, Reference, Sound
from augmentation.synthesis.manner import manner_of
from augmentation.synthesis.matching import Matching
from augmentation.synthesis.openvoice import OpenVoice
from augmentation.synthesis.piper import Piper, voice_file
from augmentation.synthesis.round_trip import round_trip, shared_out
from tests.augmentation.stand_in import MISBEHAVIOURS, serving
from tests.sample import SENTENCES, TINY, sample_audio
from voxloom.speech.errors import VoxloomError
from voxloom.speech.recognisers import Hardware, load_recogniser
from voxloom.speech.samples import resampled, to_wav
from voxloom.speech.spans import to_samples

VOICE = "en_US-john-medium"
NEW = ["The ferry leaves the harbour every morning before the shops have opened.", "Nobody had thought to bring a map."]


def spoken_by(name, count=3):
    own = [row for row in SENTENCES if row["speaker"] == name and len(row["written"]) > 40][:count]
    return [sample_audio()[to_samples(r["start"]) : to_samples(r["end"])] for r in own], [r["written"] for r in own]


@pytest.mark.parametrize("speed", [0.8, 1.25])
def test_playing_speech_faster_raises_its_rate_and_pitch_as_much(speed):
    clips, texts = spoken_by("Kristin")
    usual, changed = manner_of(clips, texts), manner_of([resampled(clip, 16_000 * speed) for clip in clips], texts)
    assert 140 < usual.pitch_hz < 200
    assert changed.pitch_hz / usual.pitch_hz == pytest.approx(speed, rel=0.04)
    assert changed.letters_per_s / usual.letters_per_s == pytest.approx(speed, rel=0.08)


def test_piper_is_brought_to_a_slow_low_and_halting_speaker_and_a_seed_repeats():
    clips, texts = spoken_by("Norman")
    halting = [
        np.concatenate([np.pad(part, (0, 11_000)) for part in np.array_split(resampled(clip, 13_600), 4)])
        for clip in clips
    ]
    reference, engine = Reference([Sound(clip, 16_000) for clip in halting], texts, VOICE), Matching(Piper())
    (settings,) = engine.fit([reference])
    lines = [Line(text, reference, settings, seed) for seed, text in enumerate(NEW * 2)]
    sounds = engine.speak(lines)
    made, wanted = manner_of([sound.at_16k for sound in sounds], NEW * 2), manner_of(halting, texts)
    assert made.pitch_hz == pytest.approx(wanted.pitch_hz, rel=0.08)
    assert made.letters_per_s == pytest.approx(wanted.letters_per_s, rel=0.1)
    assert made.pauses_per_word == pytest.approx(wanted.pauses_per_word, rel=0.35)
    assert made.pause_s == pytest.approx(wanted.pause_s, rel=0.25)
    assert np.array_equal(engine.speak(lines)[-1].audio, sounds[-1].audio)


def test_a_line_that_a_speech_service_refuses_or_leaves_empty_takes_no_other_with_it():
    wav, unknown = to_wav(sample_audio()[:24_000], 24_000), b"\xff" * 4
    answers = {
        "streamed": (200, wav[:4] + unknown + wav[8:40] + unknown + wav[44:]),
        "empty": (200, to_wav(sample_audio()[:0])),
        **{way: MISBEHAVIOURS[way]([]) for way in ("filtered", "a page")},
    }
    with serving(speech=lambda body: answers[body["input"]]) as server:
        engine = SpeechEndpoint(Endpoint(server.url, key_name="VOXLOOM_TTS_KEY", timeout_s=5), "model", concurrency=2)
        sounds = engine.say([Phrase(text, "voice", 1, 0) for text in answers])
    assert [len(sound.audio) / sound.rate for sound in sounds] == [1, 0, 0, 0]


def test_a_voice_that_piper_cannot_load_is_named(tmp_path):
    shutil.copy(f"{voice_file(VOICE)}.json", tmp_path / "mine.onnx.json")
    (tmp_path / "mine.onnx").write_text("half a download")
    with pytest.raises(VoxloomError, match=r"mine\.onnx: Piper cannot load this voice"):
        Piper().say([Phrase("Hello.", str(tmp_path / "mine.onnx"), 1, 0)])


def test_clips_heard_together_are_judged_apart():
    clips, texts = spoken_by("Norman", 4)
    texts[1], clips[2] = NEW[0], np.concatenate([clips[2], clips[1]])
    heard = round_trip(load_recogniser(TINY, "en"), clips, texts, "en", good_cer=0.1)
    assert [scores.cer > 0.2 for _, scores in heard] == [False, True, True, False]
    assert list(shared_out("One two um three, 4.", ["one two", "three four"], "en")) == ["One two um", "um three, 4."]


def test_openvoice_converts_towards_each_reference_with_fresh_weights(tmp_path):
    import torch
    from TTS.vc.configs.openvoice_config import OpenVoiceConfig
    from TTS.vc.models import openvoice

    torch.manual_seed(0)
    weights = openvoice.OpenVoice(OpenVoiceConfig()).state_dict()
    # The layers through which the voice enters begin at zero.
    torch.save(
        {"model": {k: w if w.any() else torch.randn_like(w) for k, w in weights.items()}}, tmp_path / "checkpoint.pth"
    )
    data = {"sampling_rate": 22050, "filter_length": 1024, "hop_length": 256, "win_length": 1024}
    (tmp_path / "config.json").write_text(json.dumps({"data": data}))
    base, sounds = Matching(Piper()), []
    settings = {"slowness": 1, "wanted": manner_of([], [])._asdict()}
    for name in ("Kristin", "Norman", "Norman"):
        line = Line("Hello.", Reference([Sound(spoken_by(name)[0][0], 16_000)], [""], VOICE), settings, 1)
        sounds += OpenVoice(base, str(tmp_path), Hardware()).speak([line])
    assert sounds[0].rate == 22050
    assert len(sounds[0].audio) == pytest.approx(len(base.speak([line])[0].audio), abs=512)
    assert np.isfinite(sounds[0].audio).all()
    assert [np.array_equal(sound.audio, sounds[2].audio) for sound in sounds[:2]] == [False, True]
    (broken := tmp_path / "broken").mkdir()
    shutil.copy(tmp_path / "config.json", broken)
    (broken / "checkpoint.pth").write_text("half a download")
    with pytest.raises(VoxloomError, match="broken: this is not OpenVoice 2's converter"):
        OpenVoice(base, str(broken), Hardware()).speak([line])
