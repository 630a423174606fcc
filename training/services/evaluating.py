"""Scoring systems on datasets, with every hypothesis stored."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import msgspec

from corpus.models import Dataset
from corpus.services.naming import dataset_named
from training.models import Evaluation, Hypothesis
from training.options import EvaluateOptions
from training.services.cautions import cautions
from training.services.decoding import Decoder, Heard
from training.services.planning import cuts_to_hear
from training.services.reports import evaluation_report
from training.services.systems import System, system_named
from voxloom.jobs.locks import advisory_lock
from voxloom.jobs.progress import Progress
from voxloom.jobs.registry import Outcome
from voxloom.speech.cuts import SPEAKER_CHANGE, Cut
from voxloom.speech.errors import VoxloomError
from voxloom.speech.scoring import Counts, Metric, Said, Scorer, normaliser_named
from voxloom.speech.scoring.conventions import convention_errors
from voxloom.speech.spans import to_hours, to_seconds

_FOR_ONE_SPEAKER: tuple[Metric, ...] = ("wer", "cer")
_FOR_SEVERAL: tuple[Metric, ...] = (*_FOR_ONE_SPEAKER, "cpwer", "cpcer", "scwer", "sccer")


def evaluate_all(options: EvaluateOptions, progress: Progress) -> Outcome:
    """The report is the first evaluation's, with them all under `evaluations`."""
    systems = [system_named(name) for name in dict.fromkeys([options.model, *options.and_model])]
    datasets = [dataset_named(name) for name in dict.fromkeys([options.dataset, *options.and_dataset])]
    progress.begin("Looking for leaks")
    splits = {dataset: _cuts(dataset, options) for dataset in datasets}
    work = [(s, d, cautions(s, d, splits[d], options)) for s in systems for d in datasets]
    reports = [evaluation_report(_evaluate(s, d, splits[d], notes, options, progress)) for s, d, notes in work]
    return Outcome(reports[0] | {"evaluations": reports})


def reference_of(cut: Cut) -> list[Said]:
    return [Said(part.text, part.speaker or "", *map(to_seconds, part.span)) for part in cut.supervisions]


def _cuts(dataset: Dataset, options: EvaluateOptions) -> list[Cut]:
    if not (cuts := cuts_to_hear(dataset, options.split, options.decode_as)):
        raise VoxloomError(f"{dataset} has no {options.split} cuts to score; name another --split")
    return cuts


def _evaluate(
    system: System,
    dataset: Dataset,
    cuts: Sequence[Cut],
    notes: list[str],
    options: EvaluateOptions,
    progress: Progress,
) -> Evaluation:
    decoder, scorer = (
        Decoder(system, options),
        Scorer(normaliser_named(options.normaliser), spaces=not options.no_spaces),
    )
    key = {
        "decoder": decoder.identity(cuts),
        "dataset": dataset,
        "split": options.split,
        "data_digest": hashlib.sha256(b"".join(sorted(cut.digest for cut in cuts))).hexdigest(),
        "normaliser": scorer.normaliser.name,
        "counts_spaces": scorer.spaces,
    }
    has_several = any(SPEAKER_CHANGE in cut.text for cut in cuts)
    with advisory_lock(f"evaluations by {key['decoder']}"):
        with progress.commit():
            evaluation, _ = Evaluation.objects.update_or_create(
                **key,
                defaults={"system": system.label},
                create_defaults={"system": system.label, "model": system.trained, "run": progress.run},
            )
        if evaluation.report is not None:
            return evaluation
        done = set(evaluation.hypotheses.values_list("cut", flat=True))
        wanted = [cut for cut in cuts if cut.cut_id not in done]
        progress.begin(f"Evaluating {evaluation}", sum(cut.length for cut in wanted))
        for batch in decoder.hear(cuts, wanted):
            rows = [
                _scored(evaluation, heard, scorer, _FOR_SEVERAL if has_several else _FOR_ONE_SPEAKER) for heard in batch
            ]
            with progress.commit():
                Hypothesis.objects.bulk_create(rows, batch_size=2000)
            progress.advance(sum(heard.cut.length for heard in batch))
        evaluation.report = _totals(evaluation, cuts) | {
            "parameters": decoder.parameters,
            "notes": notes + decoder.notes,
        }
        with progress.commit():
            evaluation.save(update_fields=["report"])
    return evaluation


def _scored(evaluation: Evaluation, heard: Heard, scorer: Scorer, metrics: Sequence[Metric]) -> Hypothesis:
    cut = heard.cut
    sides = scorer.normalised(reference_of(cut), cut.language), scorer.normalised(heard.said, cut.language)
    scores = {metric: scorer.score_normalised(metric, *sides) for metric in metrics}
    return Hypothesis(
        evaluation=evaluation,
        cut_id=cut.cut_id or 0,
        cut_digest=cut.digest.hex(),
        said=heard.said,
        counts=msgspec.to_builtins({metric: scored.counts for metric, scored in scores.items()}),
        errors=scores["wer"].counts.errors,
        spelling_errors=convention_errors(scores["wer"].streams[0].aligned(), cut.language),
        seconds=heard.seconds,
    )


def _totals(evaluation: Evaluation, cuts: Sequence[Cut]) -> dict[str, Any]:
    totals, spelling, seconds, samples = defaultdict[str, Counts](Counts), 0, 0.0, sum(cut.length for cut in cuts)
    for counts, own_spelling, own_seconds in evaluation.hypotheses.values_list("counts", "spelling_errors", "seconds"):
        spelling, seconds = spelling + own_spelling, seconds + (own_seconds or 0)
        for metric, values in counts.items():
            totals[metric] += Counts(*values)
    return {
        **{metric: counts.rate for metric, counts in totals.items()},
        "counts": {metric: counts.report() for metric, counts in totals.items()},
        "spelling_errors": spelling,
        "cuts": len(cuts),
        "hours": to_hours(samples),
        "real_time_factor": seconds / to_seconds(samples) or None,
    }
