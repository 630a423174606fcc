import os
import signal

import pytest

from corpus.models import Cut, Dataset, Speaker
from simulation import jobs
from simulation.display import study_lines
from simulation.models import Study, Trial
from simulation.search import surrogate
from simulation.services import searching, studies
from simulation.services.reports import study_report
from tests.cli import wait_for
from tests.corpus.clips import TALK, conversation, freeze, ingest, run
from tests.jobs.conftest import Site
from tests.sample import TINY
from tests.simulation.test_simulating import readers
from training.jobs import evaluate
from voxloom.speech.errors import VoxloomError

SMALL = {"dataset": "set", "dev": "calls", "model": "fastconformer-tiny", "steps": 2, "hours": 0.02}


@pytest.fixture
def sets(db, tmp_path):
    ingest(readers(tmp_path / "readers"))
    freeze(split_by="source")
    for name in ("a", "bb", "ccc"):
        ingest(conversation(tmp_path / name, [(who + name, *rest) for who, *rest in TALK], name=name), "calls")
    freeze("calls", corpus=["calls"], windows=True, split_by="session", dev=0.33, test=0.33)


def test_those_who_train_elsewhere_ask_and_tell_and_only_dev_scores_steer(db, login, monkeypatch):
    shown, client = [], login("robot", group="engineer")

    def here(function, *arguments):
        shown.append(arguments)
        return function(*arguments)

    monkeypatch.setattr(searching, "_apart", here)
    run(jobs.study, name="far", external=True, trials=6, initial=4)
    ask = f"/api/v1/studies/{Study.objects.get().pk}/ask/"
    trials = [client.post(ask).json() for _ in range(4)]
    assert sorted(int(4 * trial["point"][0]) for trial in trials) == [0, 1, 2, 3]
    assert all(t["statistics"]["overlap_rate"] == pytest.approx(t["targets"]["overlap_rate"], abs=1e-3) for t in trials)

    def tell(trial, **result):
        return client.send("post", f"/api/v1/trials/{trial['id']}/tell/", **result).status_code

    assert tell(trials[0], error="out of memory") == 200
    for trial in trials[1:]:
        rate = trial["targets"]["overlap_rate"]
        result = {"dev": {"scwer": 1 - rate, "sccer": 0.5 - rate / 2}, "test": {"scwer": 7 + rate, "sccer": 7}}
        assert [tell(trial, **result), tell(trial, **result), tell(trial, error="oops"), tell(trial)] == [
            200,
            200,
            409,
            400,
        ]
    later = [client.post(ask).json() for _ in range(2)]
    assert [trial["kind"] for trial in later] == ["bo", "bo"]
    assert later[0]["point"] != later[1]["point"]
    seen, _, unscored = shown[-1]
    assert (len(seen.points), max(map(max, seen.errors)) < 1, unscored) == (
        3,
        True,
        [trials[0]["point"], later[0]["point"]],
    )
    report = Study.objects.get().report
    assert report["winner"] == max(trials[1:], key=lambda trial: trial["point"][0])["number"]
    assert report["analysis"]["correlations"]["test"]["overlap_rate"]["r"] == pytest.approx(1, abs=1e-3)
    assert client.post(ask).status_code == 409
    run(jobs.study, name="far", trials=7)
    assert client.post(ask).status_code == 201


def test_a_point_that_comes_up_again_gets_another_seed_and_the_winner_only_those_it_lacks(talk, monkeypatch):
    run(jobs.study, name="far", external=True, initial=2)
    search, corner = searching.Search(Study.objects.get()), [1.0, 0.0, 0.0]
    search.add(search.next_trials(2))
    Trial.objects.update(state="done", scores={"dev": {"scwer": 0.2, "sccer": 0.1}})
    monkeypatch.setattr(searching, "_apart", lambda propose, seen, count, unscored: [corner] * count)
    for count in (1, 2):
        search.add(search.next_trials(count))
    assert list(Trial.objects.filter(point=corner).values_list("seed", flat=True)) == [0, 1, 2]

    (alike := Trial.objects.filter(point=corner, seed__lt=2)).update(state="done", scores={"dev": {}})

    def repeats():
        return [trial.seed for trial in studies._controls(search, alike[1]) if trial.kind == "winner"]

    assert repeats() == [0, 1, 2]
    dataset = Dataset.objects.get(pk=freeze(corpus=["talk"], dev=0, test=0)["id"])
    alike.update(model=dataset.trained_models.create(name="m", trained_on=[], recipe={}, run=search.study.run))
    assert repeats() == [2]


def test_a_study_is_still_reported_when_consent_changes_between_its_trials(talk, tmp_path):
    freeze("calls", corpus=["talk"], windows=True, benchmark=True, window_seconds=10)
    run(jobs.study, name="far", external=True)
    search = searching.Search(Study.objects.get())
    (file := tmp_path / "heard.txt").write_text("".join(f"{cut.name} hello\n" for cut in Cut.objects.all()))
    for kind in ("unsimulated", "fixed", "base"):
        search.add([trial := search.trial(kind)])
        trial.evaluations.add(run(evaluate, model=str(file), dataset="calls").report["id"])
        Speaker.objects.filter(name="cat").update(consent_withdrawn=True)
    Trial.objects.update(state="done", scores={"dev": {}, "test": {}})
    report = study_report(search, None)
    assert [row["kind"] for row in report["controls"]] == ["fixed", "base"]
    assert "consent changed" in " ".join(study_lines(report))


def test_the_search_runs_in_a_process_of_its_own():
    assert searching._apart(surrogate.best_of, surrogate.Observations("published", [[0], [1]], [[2], [1]], 0)) == 1


def test_a_study_that_cannot_work_is_refused_and_one_that_is_set_up_stays_so(sets):
    freeze("all", corpus=["calls"], windows=True, benchmark=True)
    for options, cause in [
        (SMALL | {"test": "all"}, "the dev split of calls@1 shares audio with the test split of all@1"),
        ({}, "to begin one, give --dataset"),
        (SMALL | {"dev": "set"}, "no dev windows in which the speaker changes"),
        (SMALL | {"speakers": [8]}, "every trial failed, the last because set@1 has too few known speakers"),
        (SMALL | {"speakers": [2]}, "has another --speakers"),
    ]:
        with pytest.raises(VoxloomError, match=cause):
            run(jobs.study, name="mine", **options)
    assert list(Trial.objects.values_list("state", flat=True)) == ["failed"]


def on_a_site(site, data):
    for corpus, folder in (("read", "read-speech"), ("calls", "calls")):
        site.json("ingest", data / folder, "--corpus", corpus, "--language", "en")
    site.json("dataset", "set", "--corpus", "read")
    site.json(
        "dataset", "calls", "--corpus", "calls", "--windows", "--split-by", "session", "--dev", "0.2", "--test", "0.2"
    )


def trials_of(site, where="true"):
    return site.sql(f"SELECT number, kind, state, point, scores FROM simulation_trial WHERE {where} ORDER BY number")


@pytest.mark.slow
def test_a_real_study_is_killed_and_resumes_to_its_analysis(voxloom, data):
    on_a_site(voxloom, data)
    small = "--model", TINY, "--hours", "0.03", "--steps", "2", "--trials", "3", "--initial", "2", "--seeds", "1"
    process = voxloom.start("study", "mine", "--dataset", "set", "--dev", "calls", *small)
    wait_for(lambda: len(voxloom.sql("SELECT 1 FROM training_trainedmodel")) == 2, 300)
    os.killpg(process.pid, signal.SIGKILL)
    process.communicate()
    before = trials_of(voxloom)
    assert [state for _, _, state, *_ in before] == ["done", "pending"]
    report = voxloom.json("study", "mine")
    assert [(t["kind"], t["state"]) for t in report["trials"][:6]] == [
        (kind, "done") for kind in "lhs lhs bo unsimulated fixed base".split()
    ]
    assert (trials_of(voxloom)[0], trials_of(voxloom)[1][3]) == (before[0], before[1][3])
    assert [folder.name for folder in (voxloom.home / "models").iterdir()] == [report["best_model"]]
    assert [row["kind"] for row in report["controls"]] == ["unsimulated", "fixed", "base", "winner"]
    used = (
        "SELECT array_agg(s ORDER BY s) FROM simulation_simulation JOIN corpus_cut USING (dataset_id), "
        "unnest(segments) s GROUP BY dataset_id"
    )
    assert len({tuple(row[0]) for row in voxloom.sql(used)}) == 1
    assert "Hypervolume" in voxloom("study", "mine").stdout


@pytest.mark.slow
def test_trials_go_side_by_side_on_workers_and_a_study_is_paused_and_extended(data):
    with Site.running() as site:
        on_a_site(site, data)
        for _ in range(2):
            site.worker("--threads", "1")
        small = "--model", "fastconformer-tiny", "--hours", "0.03", "--steps", "2", "--initial", "3", "--seeds", "0"
        first = site.queue(
            "study", "mine", "--dataset", "set", "--dev", "calls", *small, "--trials", "3", "--protocol", "published"
        )
        wait_for(lambda: len(site.sql("SELECT 1 FROM jobs_run WHERE kind = 'trial' AND state = 'running'")) == 2, 300)
        assert site.json("study", "mine", "--pause")["is_paused"]
        assert site.finished(first) == "cancelled"
        assert [state for _, _, state, *_ in trials_of(site)] == ["done", "pending", "pending"]
        second = site.queue("study", "mine", "--trials", "5")
        assert site.finished(second, 600) == "succeeded", site.field(second, "error")
        assert [row[1:3] for row in trials_of(site)[:5]] == [("lhs", "done")] * 3 + [("bo", "done")] * 2
        assert site.sql("SELECT DISTINCT simulator FROM simulation_timingconfig") == [("published",)]
