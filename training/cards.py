"""A trained model's card for the Hugging Face Hub."""

from collections.abc import Mapping
from typing import Any

from corpus.formats.card import front_matter, plain

_LOADING = {
    "whisper": 'from transformers import pipeline\n\nrecognise = pipeline("automatic-speech-recognition", FOLDER)',
    "nemo": 'from nemo.collections.asr.models import ASRModel\n\nmodel = ASRModel.restore_from(f"{FOLDER}/model.nemo")',
}
_DEV = (
    "Its dev {metric} went from {dev_error_before:.2%} to {dev_error:.2%} at step {best_step:,}, with the normaliser "
    "basic@1. The checkpoint was chosen by that figure, so it is no test score.\n"
)


def model_card(about: Mapping[str, Any]) -> str:
    name, base, dataset, licence = (plain(about[key]) for key in ("name", "base", "dataset", "licence"))
    library = "nemo" if about["engine"] == "nemo" else "transformers"
    header = {"library_name": library, "pipeline_tag": "automatic-speech-recognition"}
    header |= {"base_model": about["base"]} if "/" in about["base"] else {}
    chosen = {key: about[key] for key in ("batch_size", "learning_rate", "precision", "steps", "epochs")}
    settings = {key: value for key, value in (about["recipe"] | chosen).items() if value is not None}
    lines = [
        # The base model has a licence too, so no one id is claimed for the result.
        front_matter(header, about["languages"], licence=""),
        f"\n# {name}\n\n{base}, trained by Voxloom on {dataset} (digest `{about['dataset_digest']}`).",
        f"\n```python\n{_LOADING[about['engine']]}\n```",
        f"\n## Licence\n\nThat of its data ({licence or 'none was recorded'}), and that of the model it started from.",
        "\n## Training\n",
        "" if about["dev_error"] is None else _DEV.format_map({**about, "metric": about["metric"].upper()}),
        "| Setting | |\n| --- | --- |",
        *(f"| {plain(key)} | {plain(str(value))} |" for key, value in settings.items()),
        *(f"\n- {plain(note)}" for note in about["notes"]),
    ]
    return "\n".join(lines) + "\n"
