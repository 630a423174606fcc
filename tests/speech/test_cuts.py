import numpy as np
import pytest

from voxloom.speech.cuts import Cut, Source, Track
from voxloom.speech.spans import Span

SOURCE = Source("a.wav", "a")


def steady(source, span):
    return np.full(span.length, 0.8, np.float32)


def test_tracks_are_placed_at_their_offsets_and_gains():
    cut = Cut((Track(SOURCE, Span(50, 52)), Track(SOURCE, Span(0, 2), offset=3, gain_db=-20)), ())
    assert cut.render(steady) == pytest.approx([0.8, 0.8, 0, 0.08, 0.08])


def test_a_mix_that_would_clip_is_turned_down_whole():
    cut = Cut((Track(SOURCE, Span(0, 2)), Track(SOURCE, Span(0, 2), offset=1)), ())
    assert cut.render(steady) == pytest.approx([0.5, 1, 0.5])


def test_speed_shortens_a_track_and_raises_its_pitch():
    tone = np.sin(2 * np.pi * 400 * np.arange(20000) / 16000).astype(np.float32)
    audio = Cut((Track(SOURCE, Span(0, 20000), speed=1.25),), ()).render(lambda *_: tone)
    assert (len(audio), np.abs(np.fft.rfft(audio)).argmax()) == (16000, 500)
