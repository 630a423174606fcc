import io
import json

import pytest
from django.core.management import CommandError, call_command


def score(*arguments):
    call_command("score", *map(str, arguments), "--json", stdout=(out := io.StringIO()))
    return json.loads(out.getvalue())


def files(folder, **texts):
    for name, text in texts.items():
        (folder / name.replace("_", ".")).write_text(text)
    return [folder / name.replace("_", ".") for name in texts]


@pytest.mark.parametrize("metric", ["cpwer", "orcwer", "tcpwer"])
def test_meetevals_examples_give_their_expected_figures(data, metric):
    for case in json.loads((data / "scoring" / "expected.json").read_text())["cases"]:
        report = score(
            *(data / "scoring" / name for name in [case["reference"], *case["hypothesis"]]), "--metric", metric
        )
        found = {name: {"errors": row["errors"], "length": row["length"]} for name, row in report["recordings"].items()}
        assert {"errors": report["errors"], "length": report["length"], "recordings": found} == case[metric]


def test_kaldi_text_in_any_order_with_a_missing_and_an_extra_line(tmp_path):
    report = score(*files(tmp_path, ref="u1 a b c\nu2 d e\nu3\n", hyp="u3 x\r\nu1\ta B c\r\n\r\nu9 y z\r\n"))
    assert [report[name] for name in ("substitutions", "deletions", "insertions", "length")] == [1, 2, 3, 5]
    assert (report["without_hypothesis"], report["without_reference"], report["recordings"]["u3"]["rate"]) == (
        ["u2"],
        ["u9"],
        None,
    )


def test_a_manifest_gives_its_prediction_and_is_matched_by_its_audio(tmp_path):
    rows = [{"audio_filepath": f"/a/{name}/1.wav", "text": name, "pred_text": "ann"} for name in ("ann", "bob")]
    both, other = files(tmp_path, both_json="\n".join(map(json.dumps, rows)), hyp_txt="bob/1 bob\nann/1 ann\n")
    assert (score(both, both)["errors"], score(both, other)["errors"]) == (1, 0)


def test_what_an_stm_says_to_ignore_is_not_scored(tmp_path):
    reference = "r 1 ann 0 2 <o,f0,female> yes\nr 1 gap 2 4 IGNORE_TIME_SEGMENT_IN_SCORING\n"
    assert score(*files(tmp_path, ref_stm=reference, hyp_ctm="r 1 0.5 0.3 yes 0.9\nr 1 3 0.2 cough\n"))["errors"] == 0


def test_cer_says_whether_it_counts_spaces(tmp_path):
    paths = files(tmp_path, ref="u 할 수 있다", hyp="u 할수 있다")
    reports = [score(*paths, "--metric", "cer", *more) for more in ([], ["--no-spaces"])]
    assert [(report["errors"], report["length"], report["counts_spaces"]) for report in reports] == [
        (1, 6, True),
        (0, 4, False),
    ]


@pytest.mark.parametrize(
    ("texts", "metric", "cause"),
    [
        ({"ref": "u1 a", "hyp": "x1 a"}, "wer", "no name is in both"),
        ({"ref": "the cat\nthe dog", "hyp": "the cat"}, "wer", "'the' is there twice"),
        ({"ref_stm": "r 1 a 0 1 x\nr 1 a soon 2 y", "hyp": "r x"}, "wer", "line 2: 'soon' is not a time"),
        ({"ref": "u a", "hyp": "u a"}, "tcpwer", "needs the times"),
        (
            {"ref_stm": "r 1 a 0 1 x", "hyp_stm": "\n".join(f"r 1 {n} 0 1 {'w ' * 900}" for n in range(4))},
            "orcwer",
            "too long",
        ),
    ],
)
def test_what_cannot_be_scored_is_explained(tmp_path, texts, metric, cause):
    with pytest.raises(CommandError, match=cause):
        score(*files(tmp_path, **texts), "--metric", metric)
