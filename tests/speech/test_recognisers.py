import functools
import os
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from importlib.metadata import distributions

import numpy as np
import pytest
from rapidfuzz.distance import Levenshtein

from tests.sample import RECORDING, SENTENCES, TINY, sample_audio
from voxloom.speech.activity import detect_activity
from voxloom.speech.cuts import Source
from voxloom.speech.drafting import Drafter, plan_blocks
from voxloom.speech.drift import has_drifted
from voxloom.speech.errors import VoxloomError
from voxloom.speech.files import checksum
from voxloom.speech.pcm import PcmCache
from voxloom.speech.recognisers import Hardware, Word, default_recogniser, load_recogniser, recogniser_identity
from voxloom.speech.recognisers.folders import locate_model
from voxloom.speech.spans import MAX_CLIP, to_samples, to_seconds
from voxloom.speech.text import text_keys


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    with PcmCache(tmp_path_factory.mktemp("cache"), 10**9).open(Source(str(RECORDING), checksum(RECORDING))) as pcm:
        yield pcm, detect_activity(pcm)


def error_rate(text, words):
    wanted = text_keys(text, "en")
    return Levenshtein.distance(wanted, text_keys(" ".join(word.text for word in words), "en")) / len(wanted)


def drafted(drafter, recording):
    heard = functools.reduce(dict.__or__, drafter.draft(*recording, plan_blocks(recording[1])))
    return [word for block in sorted(heard) for word in heard[block]]


@pytest.fixture(scope="module")
def plain_draft(recording):
    return drafted(Drafter(load_recogniser(TINY, "en")), recording)


@pytest.mark.parametrize(
    ("name", "precision"),
    [
        (TINY, "auto"),
        (f"whisperx:{TINY}", "auto"),
        ("parakeet", "auto"),
        pytest.param("parakeet", "float32", marks=pytest.mark.slow),
    ],
)
def test_each_engine_gives_the_words_and_their_times(name, precision):
    sentences = SENTENCES[0], SENTENCES[10]
    clips = [np.pad(sample_audio()[to_samples(s["start"]) : to_samples(s["end"])], to_samples(1)) for s in sentences]
    recogniser = load_recogniser(name, "en", Hardware(precision=precision))
    *heard, empty, blip, silence = recogniser.recognise([*clips, clips[0][:0], clips[0][20000:20100], 0 * clips[0]])
    assert empty == blip == silence == recogniser.transcribe([]) == []
    with pytest.raises(VoxloomError, match="at most 30 s"):
        recogniser.transcribe([np.ones(MAX_CLIP + 1, np.float32)])
    for sentence, clip, words in zip(sentences, clips, heard, strict=True):
        assert error_rate(sentence["written"], words) < 0.25
        assert to_seconds(words[0].span.start) == pytest.approx(1, abs=0.45)
        assert to_seconds(len(clip) - words[-1].span.end) == pytest.approx(1.1, abs=0.45)


@pytest.mark.parametrize("flags", [{"avx2"}, {"avx2", "avx512_vnni"}], ids=["AVX2", "VNNI"])
def test_int8_products_are_close_to_the_exact_ones(monkeypatch, flags):
    import torch

    from voxloom.speech.recognisers import int8

    torch.manual_seed(0)
    model, values = torch.nn.Sequential(torch.nn.Conv1d(32, 48, 1), torch.nn.Linear(20, 64)), torch.randn(3, 32, 20)
    values[0] = 0
    exact = model(values)
    monkeypatch.setattr(int8, "cpu_flags", lambda: flags)
    int8.quantise(model)
    assert 0 < (model(values) - exact).norm() / exact.norm() < 0.05


@pytest.mark.skipif(not any(distributions(name="nvidia-cublas-cu12")), reason="this torch has no CUDA 12")
def test_whisper_can_find_cublas_with_no_library_path():
    script = "import ctypes, voxloom.speech.recognisers.whisper as w; w.load_cublas(); ctypes.CDLL('libcublas.so.12')"
    assert subprocess.run([sys.executable, "-c", script], env=os.environ | {"LD_LIBRARY_PATH": ""}).returncode == 0


@pytest.mark.slow
def test_whisper_tries_again_where_it_repeats_itself_without_end():
    """Told the wrong language, greedy decoding does so for about a third of these."""
    clips = [sample_audio()[to_samples(s["start"]) : to_samples(s["end"])] for s in SENTENCES]
    texts = load_recogniser(TINY, "cs", Hardware()).transcribe(clips)
    assert sum(len(text) / to_seconds(len(clip)) > 30 for text, clip in zip(texts, clips, strict=True)) <= 3


def test_parakeet_is_the_default_only_for_its_languages():
    assert "parakeet" in default_recogniser("pt-BR")
    assert "whisper" in default_recogniser("ko")


@pytest.mark.parametrize(
    ("name", "language", "cause"),
    [
        ("no/such/model", "en", "no folder"),
        (TINY, "se", "--decode-as"),
        ("parakeet", "ko", "does not know"),
        ("facebook/wav2vec2-base-960h", "en", "cannot be used"),
    ],
)
def test_a_model_that_cannot_serve_says_why(name, language, cause):
    with pytest.raises(VoxloomError, match=cause):
        load_recogniser(name, language)


@pytest.mark.slow
def test_a_nemo_model_that_gives_no_times_still_gives_its_words():
    from nemo.collections.asr.parts.utils.rnnt_utils import Hypothesis
    from nemo.collections.asr.parts.utils.timestamp_utils import process_aed_timestamp_outputs

    from voxloom.speech.recognisers.nemo import words_of

    texts = "good evening", "<|0|> good <|5|> <|5|> evening <|10|>"
    untimed, timed = process_aed_timestamp_outputs([Hypothesis(0, [], text) for text in texts], 8, 0.01)
    assert words_of(untimed, length=16000) == [("good", None), ("evening", None)]
    assert words_of(timed, length=16000) == [("good", (0, 6400)), ("evening", (6400, 12800))]


def test_a_proxy_that_refuses_the_download_gives_one_line():
    with HTTPServer(("127.0.0.1", 0), BaseHTTPRequestHandler) as proxy:
        threading.Thread(target=proxy.handle_request, daemon=True).start()
        address = f"http://127.0.0.1:{proxy.server_port}"
        environment = os.environ | {"https_proxy": address, "no_proxy": "", "HF_ENDPOINT": "https://models.invalid"}
        script = "from voxloom.speech.recognisers.folders import fetched; fetched('some/model', '*')"
        done = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True)
    assert "ProxyError" in done.stderr
    assert "VoxloomError: some/model: this is no folder" in done.stderr.splitlines()[-1]


def test_a_folder_that_is_saved_again_gets_a_new_identity(tmp_path):
    folder = shutil.copytree(locate_model(TINY)[1], tmp_path / "tuned")
    before = recogniser_identity(str(folder))
    assert recogniser_identity(str(folder)) == before
    (folder / "model.safetensors").touch()
    assert recogniser_identity(str(folder)) != before


def test_blocks_cover_the_speech_and_end_in_pauses(recording):
    blocks = plan_blocks(recording[1])
    assert max(block.length for block in blocks) <= MAX_CLIP
    for sentence in SENTENCES:
        start, end = to_samples(sentence["start"] + 0.2), to_samples(sentence["end"] - 0.3)
        assert any(block.start <= start and end <= block.end for block in blocks)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda words: words[:10] + words[30:] if len(words) > 40 else words,
        lambda words: words[:22],
        lambda words: (
            [w if i < 9 else w._replace(text="again,") for i, w in enumerate(words)] if len(words) > 55 else words
        ),
    ],
    ids=["skips", "runs out of tokens", "loops"],
)
def test_speech_that_a_recogniser_misses_is_heard_again(recording, plain_draft, spoil):
    whisper = load_recogniser(TINY, "en")

    class Skipping:
        batch_size = 8

        def recognise(self, clips):
            return [spoil(words) for words in whisper.recognise(clips)]

    whole = " ".join(word.text for word in plain_draft)
    words = drafted(Drafter(Skipping()), recording)
    assert error_rate(whole, words) < 0.1
    assert [word.start for word in words] == sorted(word.start for word in words)


def test_a_word_with_no_time_is_placed_between_its_neighbours(recording, plain_draft):
    whisper = load_recogniser(TINY, "en")

    class Vague:
        batch_size = 8

        def recognise(self, clips):
            return [[Word(w.text, None) if i == 5 else w for i, w in enumerate(ws)] for ws in whisper.recognise(clips)]

    timed, words = plain_draft, drafted(Drafter(Vague()), recording)
    assert (words[4], words[6]) == (timed[4], timed[6])
    assert words[4].end <= words[5].start < words[5].end <= words[6].start


@pytest.mark.parametrize(("language", "is_redone"), [("en", False), ("de", True)])
def test_only_blocks_in_another_language_go_to_the_second_recogniser(recording, plain_draft, language, is_redone):
    first, loads = load_recogniser(TINY, "en"), []

    def second():
        loads.append(language)
        return load_recogniser(TINY, language)

    words = drafted(Drafter(first, functools.partial(has_drifted, language=language), second), recording)
    assert bool(loads) == is_redone
    assert (words != plain_draft) == is_redone
