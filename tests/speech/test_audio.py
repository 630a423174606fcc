import av
import numpy as np
import pytest

from tests.sample import RECORDING, sample_audio, write_audio
from voxloom.speech.audio import decode, excerpt, measure
from voxloom.speech.cuts import Source
from voxloom.speech.errors import BadFileError
from voxloom.speech.files import checksum
from voxloom.speech.pcm import PcmCache
from voxloom.speech.samples import to_wav
from voxloom.speech.spans import SAMPLE_RATE, Span

FORMATS = [
    ("a.wav", 44100, None),
    ("a.flac", 48000, None),
    ("a.mp3", 44100, None),
    ("a.opus", 48000, "libopus"),
    ("a.m4a", 44100, "aac"),
    ("a.mkv", 48000, "flac"),
]


def decoded(path):
    return np.concatenate(list(decode(path)))


def likeness(first, second):
    return np.corrcoef(first, second)[0, 1]


@pytest.mark.parametrize(("name", "rate", "codec"), FORMATS)
def test_late_samples_keep_their_place_in_every_format(tmp_path, name, rate, codec):
    audio, late = sample_audio(), slice(80 * SAMPLE_RATE, 85 * SAMPLE_RATE)
    again = decoded(write_audio(tmp_path / name, audio, rate=rate, codec=codec))
    assert abs(len(again) - len(audio)) < 0.1 * SAMPLE_RATE
    assert likeness(audio[late], again[late]) > 0.9


@pytest.mark.parametrize(("name", "rate", "codec"), FORMATS)
def test_a_truncated_file_is_named_as_such(tmp_path, name, rate, codec):
    path = write_audio(tmp_path / name, sample_audio(), rate=rate, codec=codec)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(BadFileError, match=f"{name}.*truncated"):
        decoded(path)


def test_an_mp3_with_no_length_header_is_not_taken_for_truncated(tmp_path):
    path = write_audio(tmp_path / "a.mp3", sample_audio(), options={"write_xing": "0"})
    assert len(decoded(path)) >= len(sample_audio())


@pytest.mark.parametrize("name", ["a.mkv", "a.mp4"])
def test_a_video_that_outlasts_its_sound_is_not_taken_for_truncated(tmp_path, name):
    with av.open(str(tmp_path / name), "w") as container:
        picture = container.add_stream("mpeg4", rate=1, width=32, height=32)
        sound = container.add_stream("aac", rate=SAMPLE_RATE, layout="mono")
        frame = av.AudioFrame.from_ndarray(sample_audio()[None], format="fltp", layout="mono")
        frame.sample_rate, frame.pts = SAMPLE_RATE, 0
        stills = [packet for _ in range(200) for packet in picture.encode(av.VideoFrame(32, 32, "yuv420p"))]
        container.mux([*stills, *picture.encode(None), *sound.encode(frame), *sound.encode(None)])
    assert len(decoded(tmp_path / name)) == pytest.approx(len(sample_audio()), rel=0.01)
    (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:100_000])
    with pytest.raises(BadFileError, match="truncated"):
        decoded(tmp_path / name)


def test_a_file_whose_rate_changes_is_read_whole(tmp_path):
    halves = np.array_split(sample_audio(), 2)
    bare = {"write_xing": "0", "id3v2_version": "0"}
    parts = [
        write_audio(tmp_path / f"{rate}.mp3", half, rate=rate, options=bare)
        for half, rate in zip(halves, (44100, 32000), strict=True)
    ]
    (tmp_path / "joined.mp3").write_bytes(b"".join(part.read_bytes() for part in parts))
    assert len(decoded(tmp_path / "joined.mp3")) == pytest.approx(len(sample_audio()), rel=0.01)


@pytest.mark.parametrize(("content", "cause"), [(b"", "empty"), (b"no sound here" * 99, "damaged")])
def test_a_file_that_is_not_audio_is_refused(tmp_path, content, cause):
    (tmp_path / "a.wav").write_bytes(content)
    with pytest.raises(BadFileError, match=cause):
        decoded(tmp_path / "a.wav")


def test_a_playlist_in_disguise_opens_no_other_file(tmp_path):
    write_audio(tmp_path / "private.wav", sample_audio())
    (tmp_path / "a.mp3").write_text("ffconcat version 1.0\nfile private.wav\n")
    with pytest.raises(BadFileError):
        decoded(tmp_path / "a.mp3")


def test_channels_of_opposite_phase_do_not_cancel(tmp_path):
    audio = sample_audio()
    assert decoded(write_audio(tmp_path / "a.wav", [audio, -audio])) == pytest.approx(audio, abs=1e-3)


def test_a_voice_on_each_channel_is_kept(tmp_path):
    left, right = sample_audio()[:160000], sample_audio()[160000:320000]
    assert decoded(write_audio(tmp_path / "a.wav", [left, right])) == pytest.approx((left + right) / 2, abs=1e-3)


def test_a_written_wav_decodes_to_the_same_samples(tmp_path):
    (tmp_path / "a.wav").write_bytes(to_wav(sample_audio()))
    assert np.abs(decoded(tmp_path / "a.wav") - sample_audio()).max() < 1e-4


def test_the_cache_reads_any_span_and_stays_within_its_limit(tmp_path):
    cache = PcmCache(tmp_path / "cache", max_bytes=3 * len(sample_audio()))
    other = write_audio(tmp_path / "b.wav", sample_audio())
    with (
        cache.open(Source(str(RECORDING), checksum(RECORDING))) as first,
        cache.open(Source(str(other), checksum(other))),
    ):
        assert [path.stem for path in cache.folder.glob("*.pcm")] == [checksum(other)]
        assert first.read(Span(500_001, 500_101)) == pytest.approx(sample_audio()[500_001:500_101], abs=1e-4)
        assert len(first.read(Span(first.length - 5, first.length + 5))) == 5


def test_the_cache_is_not_filled_from_a_source_that_changed(tmp_path):
    with pytest.raises(BadFileError, match="changed"):
        PcmCache(tmp_path, 10**9).open(Source(str(RECORDING), "0" * 64))


ENCODINGS = [
    ("a.wav", 44100),
    ("a.flac", 48000),
    ("a.opus", 48000),
    ("a.mp3", 44100),
    ("a.mp3", 16000),
    ("a.m4a", 44100),
]


@pytest.mark.parametrize(("name", "rate"), ENCODINGS)
def test_seeking_gives_the_sound_that_decoding_from_the_start_does(tmp_path, name, rate):
    path = write_audio(tmp_path / name, sample_audio()[:900_000], rate=rate)
    whole = np.concatenate(list(decode(path)))
    assert abs(measure(path).length - len(whole)) <= 1
    for span in (Span(20, 50_000), Span(400_003, 480_000), Span(len(whole) - 90_000, len(whole))):
        part = excerpt(path, span, length=len(whole))
        assert abs(len(part) - span.length) <= 1
        lags = np.correlate(whole[span.start - 20 : span.end - 100], part[:-140])
        assert abs(lags.argmax() - 20) <= 1
        assert lags.max() > 0.9 * part[:-140] @ part[:-140]


def test_a_file_whose_timestamps_do_not_add_up_is_not_sought_in(tmp_path):
    path = write_audio(tmp_path / "a.mp3", sample_audio()[:320_000], options={"write_xing": "0"})
    assert excerpt(path, Span(200_000, 210_000), length=320_000) is None


def test_measuring_refuses_a_truncated_clip(tmp_path):
    path = write_audio(tmp_path / "a.flac", sample_audio()[:160_000])
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(BadFileError, match="truncated"):
        measure(path)
