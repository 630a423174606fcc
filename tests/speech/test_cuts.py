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


@pytest.mark.parametrize("extra", [-2, 0, 2])
def test_a_mix_has_its_length_whatever_a_decoder_gives_and_takes_16_bit_samples(extra):
    source = Source("a", "a")
    cut = Cut((Track(source, Span(0, 10), 8, -20), Track(source, Span(0, 10), 2, -20)), ())
    mix = cut.render(lambda source, span: np.full(span.length + extra, 16384, np.int16))
    heard = 10 + min(extra, 0)
    assert mix == pytest.approx([0.05 * ((2 <= n < 2 + heard) + (8 <= n < 8 + heard)) for n in range(18)])
