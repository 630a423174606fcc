"""Scoring files."""

from collections.abc import Sequence
from typing import Any

from training.evaluation.files import Item, paired
from voxloom.speech.errors import VoxloomError
from voxloom.speech.scoring import Counts, Metric, Said, Scorer


def score_items(
    references: Sequence[Item],
    hypotheses: Sequence[Item],
    metric: Metric,
    scorer: Scorer,
    *,
    language: str,
    aligned: bool,
) -> dict[str, Any]:
    """A missing hypothesis is all deletions, and one that has no reference is all insertions."""
    pairs = list(paired(references, hypotheses))
    if not references:
        raise VoxloomError("the reference is empty; check the file")
    if hypotheses and not any(all(pair) for pair in pairs):
        raise VoxloomError(
            f"no name is in both files: the reference has {references[0].names[0]!r}, and the hypothesis "
            f"{hypotheses[0].names[0]!r}; give each recording or utterance the same id in both"
        )
    total, recordings = Counts(), dict[str, Any]()
    for reference, hypothesis in pairs:
        heard = (
            [part for part in hypothesis.said if not (reference and _is_unscored(part, reference))]
            if hypothesis
            else []
        )
        scored = scorer.score(metric, reference.said if reference else [], heard, language)
        total += scored.counts
        names = (reference or hypothesis or Item([""])).names
        report = recordings[next((name for name in names if name not in recordings), f"{names[0]} (again)")] = (
            scored.counts.report()
        )
        if aligned:
            report["alignments"] = [
                {"speakers": stream.speakers, "steps": stream.aligned()} for stream in scored.streams
            ]
    return {
        "metric": metric,
        **total.report(),
        "normaliser": scorer.normaliser.name,
        **({"counts_spaces": scorer.spaces} if metric.endswith("cer") else {}),
        **({"collar_s": scorer.collar_s} if metric == "tcpwer" else {}),
        "without_hypothesis": [reference.names[0] for reference, hypothesis in pairs if reference and not hypothesis],
        "without_reference": [hypothesis.names[0] for reference, hypothesis in pairs if hypothesis and not reference],
        "recordings": recordings,
    }


def _is_unscored(said: Said, reference: Item) -> bool:
    if said.start is None or said.end is None:
        return False
    return any(start <= (said.start + said.end) / 2 < end for start, end in reference.unscored)
