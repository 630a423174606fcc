import pytest
from scipy.stats import binomtest

from voxloom.speech.errors import VoxloomError
from voxloom.speech.intervals import wilson_interval
from voxloom.speech.rules import parse_rule


@pytest.mark.parametrize(
    ("rule", "language", "before", "after"),
    [
        ("nfc", "sk", "e\u0301", "é"),
        ("tags", "en", "<UNSURE>so</UNSURE> [laughs] a < b <sc> c", "so a < b <sc> c"),
        ("numerals", "cs", "1 500 a 2,5", "tisíc pětset a dva celá pět"),
        ("numerals", "en", "B52 on 3.4.2024, 007", "B52 on 3.4.2024, 007"),
        ("numerals", "ko", "3월", "삼월"),
        ("lower", "tr", "ISPARTA İzmir", "ısparta izmir"),
        ("punctuation", "hi", "हाँ, ठीक।", "हाँ ठीक"),
        ("punctuation", "en", "“It’s 2.5%,” he said—twice.", "It's 2.5% he said twice"),
        (r"replace:|(\w+)/(\w+)|\1 or \2|", "en", "yes/no", "yes or no"),
    ],
)
def test_a_rule(rule, language, before, after):
    assert " ".join(parse_rule(rule)(before, language).split()) == after


@pytest.mark.parametrize("rule", ["shout", "drop:(", "replace:/a/", "lower:x", "drop:(a{999}){999}", r"replace:/a/\9/"])
def test_a_bad_rule_is_explained(rule):
    with pytest.raises(VoxloomError):
        parse_rule(rule)("a", "en")


def test_a_pattern_that_would_never_end_is_given_up():
    with pytest.raises(VoxloomError, match="takes too long"):
        parse_rule(r"drop:^(a|aa)+\1$")("a" * 90 + "b", "en")


@pytest.mark.parametrize(("count", "total"), [(0, 20), (3, 100), (7, 7)])
def test_wilsons_interval_is_scipys(count, total):
    assert wilson_interval(count, total) == pytest.approx(binomtest(count, total).proportion_ci(method="wilson"))
