import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
import torch
from safetensors.torch import load_file

from corpus.models import Segment, Speaker
from corpus.services.audio import read_audio
from tests.cli import wait_for
from tests.corpus.clips import conversation, freeze, ingest, manifest, run
from tests.sample import SENTENCES, TINY, sample_audio
from tests.training.speech import four_words, sentences
from training import jobs
from training.engines.whisper_labels import WhisperLabels
from training.models import TrainedModel
from training.services.planning import plan_training
from training.services.reports import model_report
from voxloom.speech.errors import VoxloomError
from voxloom.speech.recognisers import load_recogniser
from voxloom.speech.spans import to_samples

QUICK = {"model": TINY, "steps": 8, "learning_rate": 5e-5, "batch_size": 2, "eval_every": 4}
SMALL = {"model": "fastconformer-tiny", "steps": 150, "learning_rate": 3e-3, "spec_augment": "no", "eval_every": 75}


def train(name="tuned", dataset="set", **options):
    return run(jobs.train, dataset=dataset, name=name, **options).report


def evaluate(model, dataset="set", **options):
    return run(jobs.evaluate, model=model, dataset=dataset, **options).report


def flags(options):
    return [part for name, value in options.items() for part in (f"--{name.replace('_', '-')}", str(value))]


@pytest.fixture(autouse=True)
def own_home(settings, tmp_path):
    settings.VOXLOOM_HOME = tmp_path / "home"
    settings.VOXLOOM_HOME.mkdir()


@pytest.fixture
def spelling(db, tmp_path):
    ingest(sentences(tmp_path / "sentences"))
    freeze(split_by="source")


def test_whisper_learns_and_its_folder_serves_transformers_and_build(spelling, build, folder):
    from transformers import pipeline

    options = QUICK | {"steps": 16, "schedule": "constant", "eval_every": 8}
    report = train(**options)
    assert report["dev_error"] < 0.7 * report["dev_error_before"]
    assert evaluate("tuned")["wer"] < evaluate(TINY)["wer"]
    model = TrainedModel.objects.get()
    assert list(model.points.exclude(dev_error=None).values_list("step", flat=True)) == [0, 8, 16]
    assert model.points.get(step=8).loss < model.points.get(step=1).loss
    assert not model.checkpoints.exists()
    assert model.dataset.digest in (model.folder / "README.md").read_text()

    clip = sample_audio()[to_samples(SENTENCES[1]["start"]) : to_samples(SENTENCES[1]["end"])]
    recognise = pipeline("automatic-speech-recognition", report["folder"])
    assert "Over and out" in recognise(clip, generate_kwargs={"num_beams": 1})["text"]
    heard = recognise(clip, return_timestamps=True)
    assert heard["chunks"][-1]["timestamp"][1] == pytest.approx(len(clip) / 16000, abs=1.5)
    assert build(folder, recogniser=report["folder"]).report["segments"] >= 5

    assert train(**options) == report
    with pytest.raises(VoxloomError, match="already a model named 'tuned'"):
        train(**options, seed=1)
    freeze("again", benchmark=True)
    for name in ("tuned", report["folder"]):
        with pytest.raises(VoxloomError, match="tuned was trained, in set@1, on audio of the test split of again@1"):
            evaluate(name, "again")
    Speaker.objects.filter(name="sentences-train").update(consent_withdrawn=True)
    assert "no longer consents" in model_report(model)["notes"][0]


def test_fastconformer_learns_and_gets_a_new_head_only_when_it_needs_one(db, tmp_path):
    from nemo.collections.asr.models import ASRModel

    ingest(four_words(tmp_path / "latin"))
    freeze(split_by="source")
    report = train("first", **SMALL)
    assert report["dev_error"] < 0.2 < 0.9 < report["dev_error_before"]
    assert ASRModel.restore_from(f"{report['folder']}/model.nemo").tokenizer.text_to_tokens("ab <sc>")[-1:] == ["▁<sc>"]
    scores = evaluate("first")
    assert (scores["scwer"] < 0.2, scores["parameters"]) == (True, report["parameters"])
    (words,) = load_recogniser(report["folder"], "en").recognise([_audio()])
    assert [word.text for word in words] == Segment.objects.order_by("id").first().text.replace("<sc>", "").split()
    assert 0 <= words[0].span.start < words[1].span.start < words[2].span.start

    ingest(four_words(tmp_path / "cyrillic", words=["да", "не", "он", "мы"], seed=1), "other", language="ru")
    freeze("russian", corpus=["other"], split_by="source")
    second = train("second", "russian", **SMALL | {"model": "first", "steps": 60, "eval_every": 60})
    assert ("cannot write а д е" in second["notes"][0], second["dev_error"] < 0.3) == (True, True)
    freeze("old", source_split="train", benchmark=True)
    with pytest.raises(VoxloomError, match="second was trained, in set@1"):
        evaluate("second", "old")


def _audio():
    segment = Segment.objects.order_by("id").first()
    return read_audio(segment.recording.source, segment.span)


def test_labels_have_the_prompt_once_and_a_change_of_speaker_as_one_token(db, tmp_path):
    ingest(
        conversation(tmp_path, [("ann", 1, 2, "HELLO"), ("bob", 3, 5, "YES <|EN|>"), ("bob", 6, 7, "NO")]),
        language="sk",
    )
    freeze(windows=True, dev=0, test=0)
    for share, expected in {
        0: "<|notimestamps|> hello<sc> yes < |en|> no",
        1: "<|0.00|> hello<|1.00|><|2.00|><sc> yes < |en|><|4.00|><|5.00|> no<|6.00|>",
    }.items():
        plan = plan_training(
            jobs.train.options(dataset="set", name="x", model=TINY, timestamp_share=share), gpus=0
        ).plan
        labels = WhisperLabels(plan, tmp_path / str(share), longest=448)
        tokens = labels.of(plan.train[0])
        assert (
            labels.tokenizer.decode(tokens, decode_with_timestamps=True)
            == f"<|startoftranscript|><|sk|><|transcribe|>{expected}<|endoftext|>"
        )
        assert labels.tokenizer.encode("<sc>", add_special_tokens=False) == [labels.change]
        assert labels.change < labels.end
        assert "" in labels.tokenizer.get_vocab()
        assert labels.tokenizer.decode(labels.tokenizer.encode("市场", add_special_tokens=False)) == "市场"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"model": "tunde"}, "no file, folder or trained model named 'tunde'"),
        ({"model": "fastconformer-tiny", "lora_rank": 4}, "--lora-rank does not apply"),
        (
            {"model": TINY, "learning_rate": 1e30, "steps": 3, "warmup": 0},
            "not finite at step 2; train again with a --learning-rate below",
        ),
    ],
)
def test_what_cannot_be_trained_ends_in_a_sentence(db, tmp_path, options, cause):
    ingest(manifest(tmp_path, [{}, {}]))
    freeze(dev=0, test=0)
    with pytest.raises(VoxloomError, match=cause):
        train(**options)


@pytest.mark.slow
@pytest.mark.parametrize(
    "more",
    [
        {"lora_rank": 8, "learning_rate": 2e-3},
        {"gradient_checkpointing": True, "accumulate": 2, "spec_augment": "yes", "speed_perturb": True},
    ],
)
def test_whispers_other_ways_learn_and_write_changes_of_speaker(db, tmp_path, more):
    ingest(four_words(tmp_path / "latin", words=["one", "two", "three", "four"]))
    freeze(split_by="source")
    report = train(
        **QUICK | {"steps": 24, "eval_every": 24, "packing": "no", "timestamp_share": 0, "dev_cuts": 4} | more
    )
    assert report["dev_error"] < report["dev_error_before"]
    assert not (Path(report["folder"]) / "adapter_config.json").exists()
    assert "<sc>" in load_recogniser(report["folder"], "en").transcribe([_audio()])[0]
    assert load_recogniser(report["folder"], "sk").takes_language


@pytest.mark.slow
def test_training_stops_early_and_keeps_the_best(spelling):
    report = train(**QUICK | {"learning_rate": 3e-3, "steps": 40, "eval_every": 2, "patience": 2, "warmup": 0})
    assert (report["stopped_early"], report["steps"], report["best_step"]) == (True, 4, 0)
    assert evaluate("tuned")["wer"] == evaluate(TINY)["wer"]


def frozen(voxloom, folder):
    voxloom.json("ingest", folder, "--corpus", "voices", "--language", "en")
    voxloom.json("dataset", "set", "--corpus", "voices", "--split-by", "source")


def weights(report):
    if report["engine"] == "whisper":
        return load_file(Path(report["folder"]) / "model.safetensors")
    from nemo.collections.asr.models import ASRModel

    return ASRModel.restore_from(f"{report['folder']}/model.nemo").state_dict()


@pytest.mark.slow
@pytest.mark.parametrize("engine", ["whisper", "nemo"])
def test_a_killed_training_ends_where_an_undisturbed_one_does(voxloom, tmp_path, engine):
    frozen(voxloom, sentences(tmp_path / "in") if engine == "whisper" else four_words(tmp_path / "in"))
    options = (QUICK | {"checkpoint_every": 3}) if engine == "whisper" else SMALL | {"checkpoint_every": 20}
    command = ["train", "set", *flags(options | {"spec_augment": "yes"}), "--speed-perturb"]
    killed = voxloom.start(*command, "--name", "killed")
    wait_for(lambda: list(voxloom.home.glob("checkpoints/killed/*/latest.pt")))
    children = psutil.Process(killed.pid).children(recursive=True)
    os.kill(killed.pid, signal.SIGKILL)
    killed.communicate()
    assert not psutil.wait_procs(children, 15)[1]
    assert "differs in its seed" in voxloom(*command, "--name", "killed", "--seed", "1").stderr
    done = voxloom(*command, "--name", "killed", "--json")
    assert "Training: steps 1 " not in done.stderr
    resumed, whole = json.loads(done.stdout), voxloom.json(*command, "--name", "whole")
    ours, theirs = weights(resumed), weights(whole)
    assert all(torch.equal(ours[name], theirs[name]) for name in theirs)
    curve = "SELECT step, loss, dev_error FROM training_point WHERE model_id = %s ORDER BY step"
    assert voxloom.sql(curve, resumed["id"]) == voxloom.sql(curve, whole["id"])


@pytest.mark.slow
def test_two_processes_train_the_model_that_one_does_with_both_their_batches(voxloom, tmp_path):
    frozen(voxloom, sentences(tmp_path / "in"))
    command = ["train", "set", *flags(QUICK | {"steps": 3, "precision": "float32"})]
    reports = [
        voxloom.json(*command, "--name", "alone", "--accumulate", "2"),
        voxloom.json(*command, "--name", "copied", "--processes", "2"),
        voxloom.json(*command, "--name", "sharded", "--processes", "2", "--fsdp", "yes"),
    ]
    torchrun = [
        Path(sys.executable).with_name("torchrun"),
        "--standalone",
        "--nproc-per-node=2",
        "--no-python",
        voxloom.program,
    ]
    done = subprocess.run(
        [*torchrun, *command, "--name", "outer", "--json"], env=voxloom.environment, capture_output=True, check=True
    )
    reports.append(json.loads(done.stdout))
    assert [report["processes"] for report in reports] == [1, 2, 2, 2]
    alone, *others = (
        [
            row[0]
            for row in voxloom.sql(
                "SELECT loss FROM training_point WHERE model_id = %s AND step > 0 ORDER BY step", r["id"]
            )
        ]
        for r in reports
    )
    assert others == [pytest.approx(alone, rel=1e-3)] * 3
    first, *rest = (weights(report)["model.decoder.layers.3.fc2.weight"] for report in reports)
    assert all((first - other).abs().mean() < 1e-6 for other in rest)


@pytest.mark.slow
def test_running_out_of_memory_ends_in_a_sentence(voxloom, tmp_path):
    frozen(voxloom, four_words(tmp_path / "in"))
    process = voxloom.start(
        "train",
        "set",
        "--name",
        "big",
        *flags(QUICK | {"batch_size": 96, "packing": "no", "dev_cuts": 1, "precision": "float32"}),
    )
    wait_for(lambda: voxloom.sql("SELECT 1 FROM jobs_run WHERE stage LIKE 'Training%%'"))
    (child,) = psutil.Process(process.pid).children()
    child.rlimit(psutil.RLIMIT_AS, (child.memory_info().vms + 2 * 10**9,) * 2)
    assert "ran out of memory; lower --batch-size" in process.communicate()[1]


@pytest.mark.slow
def test_a_worker_trains_from_a_nemo_config_and_a_head_that_fits_is_kept(voxloom, tmp_path):
    frozen(voxloom, four_words(tmp_path / "in"))
    (tmp_path / "small.yaml").write_text(
        "model:\n  sample_rate: 16000\n  train_ds: {manifest_filepath: '???'}\n"
        "  preprocessor: {_target_: nemo.collections.asr.modules.AudioToMelSpectrogramPreprocessor,"
        " sample_rate: '${model.sample_rate}', features: 64}\n"
        "  encoder: {_target_: nemo.collections.asr.modules.ConformerEncoder, "
        " feat_in: '${model.preprocessor.features}', n_layers: 1, d_model: 64,"
        " subsampling: dw_striding, subsampling_factor: 8}\n"
    )
    run_id = voxloom.json(
        "train", "set", "--name", "first", *flags(SMALL | {"model": tmp_path / "small.yaml"}), "--queue"
    )["run"]
    worker = voxloom.start("worker")
    try:
        (first,) = wait_for(
            lambda: voxloom.sql("SELECT result FROM jobs_run WHERE id = %s AND finished_at IS NOT NULL", run_id)
        )[0]
    finally:
        worker.terminate()
        worker.communicate()
    second = voxloom.json(
        "train", "set", "--name", "second", "--model", f"{first['folder']}/model.nemo", "--steps", "2"
    )
    assert second["dev_error_before"] == first["dev_error"] < 0.5
