import csv
import io
import json
import random

import pytest
from django.contrib.auth.models import User
from django.test import Client

from benchmarks.callbacks import CALLBACK, components, page_request, rows_request
from benchmarks.dashboard import add_ablation
from corpus.models import Cut, Dataset, Segment, Session, Speaker
from dashboard.catalogue import PAGES
from tests.corpus.clips import freeze, ingest, manifest, people, run
from training import jobs
from training.models import Evaluation, TrainedModel
from training.options import CompareOptions
from training.services.comparing import compare_systems
from voxloom.jobs.models import Run

NASTY = "=1+1 <b>&_%"


def drawn(client, page, query=""):
    response = client.post(CALLBACK, page_request(page, query), content_type="application/json")
    assert response.status_code == 200, response.text
    return json.loads(response.content)["response"]["view"]["children"]


def figures(client, page, query=""):
    return {graph["id"]["name"]: graph["figure"] for graph in components(drawn(client, page, query), "Graph")}


def downloaded(client, page, table, query=""):
    return list(
        csv.DictReader(io.StringIO(client.get(f"/dashboard/{page}/{table}.csv?{query}").content.decode("utf-8-sig")))
    )


@pytest.fixture
def scored(db, tmp_path):
    """Three systems on one benchmark, which err more and more."""
    ingest(manifest(tmp_path / "voices", [row | {"text": "one two three four"} for row in people(12)]))
    freeze(benchmark=True)
    for name, share in (("good", 0.1), ("poor", 0.5), (NASTY.replace("/", ""), 0.9)):
        chance = random.Random(name)
        lines = (
            f"{cut.name} one two {'tree' if chance.random() < share else 'three'} four\n" for cut in Cut.objects.all()
        )
        (tmp_path / name).write_text("".join(lines))
        run(jobs.evaluate, model=str(tmp_path / name), dataset="set")
        Evaluation.objects.filter(system=str(tmp_path / name)).update(system=name)
    return {row.system: row for row in Evaluation.objects.all()}


@pytest.mark.parametrize(
    ("page", "command"),
    [
        ("corpus", "demo --full"),
        ("experiments", "evaluate"),
        ("errors", "evaluate"),
        ("augmentation", "ablate"),
        ("timing", "study"),
    ],
)
def test_an_empty_page_names_the_command_that_fills_it(admin_client, page, command):
    assert admin_client.get(f"/dashboard/{page}/").status_code == 200
    assert f"voxloom {command}" in json.dumps(drawn(admin_client, page))


def test_a_callback_a_table_or_a_clip_is_refused_without_a_login_or_the_permission(scored, login):
    def answers(client, page="errors"):
        requests = page_request(page), rows_request(page, "groups")
        found = [client.post(CALLBACK, body, content_type="application/json").status_code for body in requests]
        return [*found, *(client.get(f"/dashboard/{page}/{rest}").status_code for rest in ("", "groups.csv"))]

    viewer, partly = (
        login("viewer", group="viewer"),
        login("partly", permissions=["view_evaluation", "view_trainedmodel"]),
    )
    assert answers(viewer) == [200] * 4
    assert answers(Client()) == [302] * 4
    assert answers(login("nobody")) == answers(partly) == [403] * 4
    assert "/dashboard/errors/" not in partly.get("/dashboard/experiments/").text
    assert "vl-play" not in json.dumps(drawn(viewer, "errors"))
    assert viewer.get("/dashboard/timing/sample.wav").status_code == 403
    (forged := Client(enforce_csrf_checks=True)).force_login(User.objects.get(username="viewer"))
    assert answers(forged)[:2] == [403] * 2
    User.objects.update(is_staff=False)
    assert answers(viewer) == [403] * 4


def test_each_bar_of_the_corpus_opens_just_its_segments(voices, talk, admin_client):
    for number, segment in enumerate(Segment.objects.order_by("id")[:20]):
        judged = {"kept": number < 15, "reason": "high_cer" * (number >= 15), "verdict": "rejected" * (number == 3)}
        Segment.objects.filter(pk=segment.pk).update(cer=[0, 0.05, 0.051, 0.3, 1.4][number % 5], **judged)
    Session.objects.update(date="2020-05-17")
    Speaker.objects.filter(name="ann").update(birth_year=1950)
    checked = 0
    for name, figure in figures(admin_client, "corpus").items():
        for link, hover in zip(figure["data"][0].get("customdata", ()), figure["data"][0]["hovertext"], strict=False):
            listed = admin_client.get(link.replace("/admin/corpus/segment/", "/api/v1/segments/")).json()["count"]
            assert f" in {listed} segments" in hover, (name, link)
            checked += 1
    assert checked > 50
    kept = [json.dumps(drawn(admin_client, "corpus", f"cer={limit}")).partition("A limit")[2][:60] for limit in (5, 30)]
    assert [" in 30 segments" in kept[0], " in 37 segments" in kept[1]] == [True, True]
    Segment.objects.filter(text="noted").update(text="noted § zebra")
    assert "§" in [row["Character"] for row in downloaded(admin_client, "corpus", "characters")]
    assert "zebra" in [row["Word"] for row in downloaded(admin_client, "corpus", "words")]


def test_the_numbers_are_those_of_compare_and_users_text_stays_text(scored, admin_client):
    compared = compare_systems(CompareOptions(a="poor", b="good"))
    query = f"baseline={scored['poor'].pk}"
    rows = {row["System"]: row for row in downloaded(admin_client, "experiments", "comparison", query)}
    assert list(rows) == ["poor", "good", f"'{NASTY}"]
    assert (float(rows["good"]["WER"]), float(rows["good"]["Difference (points)"])) == (
        compared["b"],
        100 * compared["difference"],
    )
    assert [float(rows["good"][end]) for end in ("95% interval, from", "to")] == [
        100 * end for end in compared["interval"]
    ]
    assert rows["good"]["Verdict"] == "better"
    assert (
        r"=1+1 \textless{}b\textgreater{}\&\_\% & 1 & "
        in admin_client.get("/dashboard/experiments/comparison.tex").text
    )
    assert "<b>" not in json.dumps(figures(admin_client, "experiments"))
    both = f"a={scored['poor'].pk}&b={scored['good'].pk}"
    by_gender = {
        row["Gender"]: float(row["WER of B"])
        for row in downloaded(admin_client, "errors", "groups", f"{both}&by=gender")
    }
    assert by_gender == {name: row["b"] for name, row in compared["by"]["gender"].items()}
    (confusion,) = downloaded(admin_client, "errors", "confusions", both)
    assert list(confusion.values())[:3] == ["three", "tree", str(round(144 * compared["a"]))]
    best = downloaded(admin_client, "errors", "utterances", f"{both}&order=better")[0]
    assert (best["Errors of A"], best["Errors of B"]) == ("1", "0")


def test_seeds_are_one_row_with_the_settings_that_differ_and_other_scores_stay_apart(scored, admin_client, tmp_path):
    for (name, evaluation), (seed, rate) in zip(scored.items(), [(0, 1e-5), (1, 1e-5), (0, 1e-4)], strict=True):
        recipe = {"seed": seed, "learning_rate": rate, "batch_size": 8, "metric": "wer"}
        known = {"dataset": Dataset.objects.get(), "trained_on": [], "run": Run.objects.first()}
        evaluation.model = TrainedModel.objects.create(name=name, folder_name=name, recipe=recipe, **known)
        evaluation.decoder = f"trained {evaluation.model.pk} auto auto en"
        evaluation.save()
    run(jobs.evaluate, model=str(tmp_path / "good"), dataset="set", normaliser="none")
    rows = downloaded(admin_client, "experiments", "comparison")
    assert sorted((row["Seeds"], row["Learning rate"]) for row in rows) == [("1", "0.0001"), ("2", "1e-05")]
    assert not {"Batch size", "Seed"} & rows[0].keys()


def test_each_segment_of_a_window_can_be_sent_to_review(talk, admin_client, tmp_path):
    freeze(corpus=["talk"], windows=True, benchmark=True)
    (file := tmp_path / "heard.txt").write_text("".join(f"{cut.name} hello\n" for cut in Cut.objects.all()))
    run(jobs.evaluate, model=str(file), dataset="set")
    links = [link["href"].partition("?segment=")[2] for link in components(drawn(admin_client, "errors"), "A")]
    assert Cut.objects.count() < Segment.objects.count()
    assert sorted(map(int, filter(None, links))) == sorted(Segment.objects.values_list("pk", flat=True))


def test_an_ablation_with_no_llm_is_not_drawn_as_real_speech_only(scored, admin_client):
    add_ablation(list(scored.values()), llms=["none", "org/large"])
    ticks = figures(admin_client, "augmentation")["llm"]["layout"]["xaxis"]["ticktext"]
    assert ticks == ["real only", "no LLM", "large"]


def test_a_grid_gets_one_page_in_the_order_that_it_asks_for(scored, admin_client):
    body = rows_request("corpus", "hours", start=10, sort=[{"colId": "name", "sort": "desc"}])
    (answer,) = admin_client.post(CALLBACK, body, content_type="application/json").json()["response"].values()
    assert (answer["getRowsResponse"]["rowCount"], [row["name"] for row in answer["getRowsResponse"]["rowData"]]) == (
        12,
        ["p1", "p0"],
    )


@pytest.mark.parametrize("page", PAGES)
def test_a_url_that_names_nothing_shows_the_defaults(scored, admin_client, page):
    odd = "corpus=9999&set=x&metric=%00&a=-1&b=b&baseline=&from=1e99&cer=nan&overlap_rate=inf&mean_gap_s=-&profile=no"
    assert figures(admin_client, page, odd) == figures(admin_client, page)
