import itertools
from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from training.engines.batches import Batching
from voxloom.speech.cuts import Cut, Source, Supervision, Track
from voxloom.speech.spans import MAX_CLIP, Span


def cuts_of(sizes):
    return [
        (
            Cut(
                (Track(Source(str(n), str(n)), Span(5, 5 + length)),),
                (Supervision(Span(0, length), str(n)),),
                str(n),
                language=language,
            ),
            tokens,
        )
        for n, (length, tokens, language) in enumerate(sizes)
    ]


@given(
    st.lists(
        st.tuples(st.integers(100, MAX_CLIP), st.integers(1, 440), st.sampled_from(["en", "sk"])),
        min_size=1,
        max_size=60,
    ),
    st.booleans(),
)
def test_packing_uses_each_cut_once_and_keeps_to_whispers_limits(sizes, perturb):
    windows = Batching(0, perturb, token_room=440).examples(cuts_of(sizes), 0)
    assert Counter(int(part.text) for window in windows for part in window.supervisions) == Counter(range(len(sizes)))
    for window in windows:
        own = [sizes[int(part.text)] for part in window.supervisions]
        assert window.length <= MAX_CLIP
        assert sum(tokens for _, tokens, _ in own) <= 440
        assert {language for *_, language in own} == {window.language}
        for track, part in zip(window.tracks, window.supervisions, strict=True):
            assert (track.source.file, track.offset, track.length) == (part.text, part.span.start, part.span.length)
        assert all(one.span.end < other.span.start for one, other in itertools.pairwise(window.supervisions))


def test_windows_are_nearly_full_and_differ_between_epochs():
    cuts, batching = cuts_of([(32_000 + 313 * n, 20, "en") for n in range(500)]), Batching(0, token_room=440)
    windows = batching.examples(cuts, 0)
    assert sum(cut.length for cut, _ in cuts) / len(windows) / MAX_CLIP > 0.85
    assert any(len(window.tracks) == 1 for window in windows)
    assert batching.examples(cuts, 0) == windows != batching.examples(cuts, 1)


def test_bucketing_leaves_little_padding():
    cuts = cuts_of([(16_000 + 461 * n, 5, "en") for n in range(800)])
    batches = list(itertools.islice(Batching(0, bucketing=True).batches(cuts, 16), 50))
    assert len({cut.name for batch in batches for cut in batch}) == 800
    assert sum(16 * max(cut.length for cut in batch) for batch in batches) < 1.05 * sum(cut.length for cut, _ in cuts)
