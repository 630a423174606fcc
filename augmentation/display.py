"""Augmentations and ablations in words, for the terminal and the admin."""

from collections.abc import Iterator, Mapping
from typing import Any

from corpus.display import Rows
from training.display import against_cells, metric_name

_MANNER = {"letters_per_s": "{:.1f}", "pauses_per_word": "{:.2f}", "pause_s": "{:.2f}", "pitch_hz": "{:.0f}"}


def augmentation_lines(report: Mapping[str, Any]) -> Iterator[str]:
    yield (
        f"{report['synthetic_cuts']:,} synthetic clips ({report['synthetic_hours']:.2f} h) beside "
        f"{report['real_cuts']:,} real cuts ({report['real_hours']:.2f} h), from {report['tried']:,} sentences tried."
    )
    yield from model_lines(report)
    basis = f", set on {report['calibrated_on']:,} real clips of the group" * bool(report["calibrated_on"])
    limit = "no limit" if report["max_cer"] is None else f"a CER of at most {report['max_cer']:.1%}{basis}"
    yield f"Verified by {report['verifier']}, with {limit}."
    yield f"{report['overused']['share']:.0%} of the clips have an over-used word."


def model_lines(report: Mapping[str, Any]) -> Iterator[str]:
    if report["llm"]:
        yield "Reworded by {llm}. Tokens spent: {tokens[in]:,} in, {tokens[out]:,} out.".format_map(report)
    how = "cloning each reference" if report["is_cloned"] else "with each reference's rate, pauses and pitch"
    yield f"Spoken by {report['tts']}, {how}."


def augmentation_tables(report: Mapping[str, Any]) -> list[Rows]:
    voices = [
        (
            *(row["name"], row["gender"], row["accent"][:30], f"{row['clips']:,}"),
            *(f"{form} / {form}".format(row["measured"][key], row["reference"][key]) for key, form in _MANNER.items()),
        )
        for row in report["voices"]
    ]
    faults = [(why, f"{count:,}", f"{count / report['tried']:.0%}") for why, count in report["rejections"].items()]
    words = [(row["word"], f"{row['share']:.0%}", f"{row['real_share']:.0%}") for row in report["overused"]["words"]]
    return [
        [
            (
                "Voice / its reference",
                "Gender",
                "Accent",
                "Clips",
                "Letters a second",
                "Pauses a word",
                "Pause, s",
                "Pitch, Hz",
            ),
            *voices,
        ],
        [("Dropped", "Sentences", "Of those tried"), *faults],
        [("Over-used", "In the clips", "In the real sentences"), *words],
    ]


def preview_tables(report: Mapping[str, Any]) -> list[Rows]:
    voices = [
        (str(row["reference_speaker"]), row["gender"], row["accent"], row["base_voice"]) for row in report["voices"]
    ]
    samples = [(row["sentence"], row["text"], row["fault"] or "passes") for row in report["samples"]]
    return [[("Speaker", "Gender", "Accent", "Base voice"), *voices], [("Sentence", "Paraphrase", "Checks"), *samples]]


def ablation_lines(report: Mapping[str, Any]) -> Iterator[str]:
    yield (
        f"{metric_name(report['metric'])} on the {report['test_cuts']:,} test cuts of {report['test']}, with the "
        f"normaliser {report['normaliser']}. "
        f"Steps for each model: {report['steps']:,}, in batches of {report['batch_size']}."
    )
    if report["best"]:
        yield f"The weights of the best on dev are kept: {report['best']}."


def condition_label(row: Mapping[str, Any]) -> str:
    varied = f", {row['varies']} {row[row['varies']]}" if row["varies"] else ""
    return f"{row['label']}{varied}{' †' * bool(row['unimproved'])}"


def ablation_rows(report: Mapping[str, Any]) -> Rows:
    scores = metric_name(report["metric"]), "95% interval", "Seeds", "Less real only", "95% interval", "Verdict"
    rows = [
        (
            row["model"],
            condition_label(row),
            f"{row['synthetic_cuts']:,} ({row['synthetic_hours']:.2f} h)" if row["synthetic_cuts"] else "",
            *against_cells(row),
        )
        for row in report["rows"]
    ]
    return [("Model", "Condition", "Synthetic", *scores), *rows]
