import itertools

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from corpus.datasets.bonds import Overlaps, groups
from corpus.datasets.splitting import Group, deal
from corpus.datasets.windows import cut_windows
from voxloom.speech.cuts import Cut, Source, Supervision, Track
from voxloom.speech.spans import Span

spans = st.builds(lambda start, length: Span(start, start + length), st.integers(0, 300), st.integers(1, 25))


def overlap(one, other):
    return one.start < other.end and other.start < one.end


@given(st.lists(st.tuples(st.sampled_from("ab"), spans), min_size=1, max_size=25))
def test_audio_groups_are_those_of_comparing_every_pair(placed):
    overlaps, expected = Overlaps(), list(range(len(placed)))
    for index, (file, span) in enumerate(placed):
        overlaps.add(index, file, *span)
    for one, other in itertools.combinations(range(len(placed)), 2):
        if placed[one][0] == placed[other][0] and overlap(placed[one][1], placed[other][1]):
            expected = [expected[one] if label == expected[other] else label for label in expected]
    found = groups(len(placed), [overlaps.members()]).tolist()
    assert len(set(found)) == len(set(expected)) == len(set(zip(found, expected, strict=True)))


@given(st.lists(spans, min_size=1, max_size=20), st.lists(spans, max_size=4))
def test_a_window_holds_whole_utterances_and_nothing_else(spoken, barriers):
    cuts = [
        Cut((Track(Source("a", "a"), s),), (Supervision(Span(0, s.length), str(n)),), offset=s.start)
        for n, s in enumerate(spoken)
    ]
    for window in cut_windows(cuts, barriers, longest=60):
        whole = Span(window.offset, window.offset + window.length)
        inside = {int(part.text): part.span.shifted(window.offset) for part in window.supervisions}
        assert inside == {n: span for n, span in enumerate(spoken) if overlap(span, whole)}
        assert not any(overlap(barrier, whole) for barrier in barriers)
        silent = set(range(*whole)) - {sample for span in inside.values() for sample in range(*span)}
        assert window.length <= 60 or not silent


@given(st.lists(st.tuples(st.integers(1, 10**6), st.sampled_from("xyz")), min_size=3, max_size=30), st.integers(0, 9))
def test_three_groups_are_enough_for_three_splits(sizes, seed):
    dealt = deal([Group(str(n), *size) for n, size in enumerate(sizes)], dev=0.1, test=0.1, seed=seed)
    assert set(dealt) == {"train", "dev", "test"}


def test_shares_are_of_hours_however_unevenly_people_speak():
    lengths = np.random.default_rng(0).pareto(1.2, 200) * 1000 + 10
    for seed in range(10):
        dealt = np.array(
            deal([Group(str(n), int(x), "") for n, x in enumerate(lengths)], dev=0.05, test=0.2, seed=seed)
        )
        assert abs(lengths[dealt == "dev"].sum() / lengths.sum() - 0.05) < 0.005
        assert abs(lengths[dealt == "test"].sum() / lengths.sum() - 0.2) < 0.005


def test_small_groups_are_not_swept_out_of_train():
    groups = [Group(f"reader {n}", 190 + n, "") for n in range(20)] + [Group(f"caller {n}", 4, "") for n in range(40)]
    for seed in range(10):
        assert deal(groups, dev=0.1, test=0.1, seed=seed)[20:].count("train") >= 20
