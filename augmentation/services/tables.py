"""An ablation's table: each condition against real speech only."""

from collections.abc import Mapping, Sequence
from typing import Any

from augmentation.defaults import NO_LLM
from augmentation.models import Ablation, Cell
from augmentation.planning.grid import LABELS, REAL, Arm, Data
from augmentation.services.cells import ranked
from training.services.standings import against

type Scored = Mapping[tuple[str, Arm], Sequence[Cell]]
"""For each model and condition, a cell for each seed."""


def ablation_table(
    ablation: Ablation, scored: Scored, augmented: Mapping[Data, Mapping[str, Any]], metric: str
) -> dict[str, Any]:
    """A condition is left out until it and its control are scored."""
    rows = []
    for (model, arm), own in scored.items():
        if own and (control := scored[model, Arm(REAL, None)]):
            figures = against([row.evaluation for row in control], [row.evaluation for row in own], metric)
            rows.append({"model": model} | _about(arm, own, augmented) | figures)
    best = next(iter(ranked(ablation)), None)
    notes = {
        "With one seed, a difference may be the luck of that seed; add --seeds 3.": max(map(len, scored.values())) == 1,
        "† Training never lowered the dev error, so the model's first weights were kept and scored.": any(
            row["unimproved"] for row in rows
        ),
    }
    return {
        "id": ablation.pk,
        "name": ablation.name,
        "dataset": str(ablation.dataset),
        "metric": metric,
        "rows": rows,
        "best": best and best.name,
        "notes": [note for note in notes if notes[note]],
    }


def _about(arm: Arm, cells: Sequence[Cell], augmented: Mapping[Data, Mapping[str, Any]]) -> dict[str, Any]:
    made = augmented[arm.data] if arm.data else {}
    return {
        "condition": arm.condition,
        "label": LABELS[arm.condition],
        "varies": arm.varies,
        "ratio": arm.data.ratio if arm.data else 0,
        "pool": arm.data and arm.data.pool,
        "llm": arm.data.llm if arm.data and arm.data.llm != NO_LLM else None,
        "augmentation": made.get("augmentation"),
        "synthetic_cuts": made.get("synthetic_cuts", 0),
        "synthetic_hours": made.get("synthetic_hours", 0),
        "unimproved": sum(not (cell.model.report or {})["best_step"] for cell in cells if cell.model),
    }
