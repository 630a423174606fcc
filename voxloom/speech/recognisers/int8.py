"""Running a torch model's matrix products in 8-bit integers, on a CPU."""

import warnings
from typing import Any

import torch

from voxloom.speech.processor import cpu_flags

# In bfloat16, a value scaled to 127 may round to 128.
_TOP = 126


def quantise(model: Any) -> None:
    """In place. Without AVX-512 VNNI, the model must be in float32."""
    if "avx512_vnni" not in cpu_flags():
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            quantization: Any = torch.ao.quantization
            layers = {torch.nn.Linear: quantization.per_channel_dynamic_qconfig}
            quantization.quantize_dynamic(model, layers, inplace=True)
        return
    for name, layer in list(model.named_modules()):
        is_pointwise = isinstance(layer, torch.nn.Conv1d) and layer.kernel_size == layer.stride == (layer.groups,) == (
            1,
        )
        if is_pointwise or isinstance(layer, torch.nn.Linear):
            model.set_submodule(name, _Product(layer, axis=1 if is_pointwise else -1))


class _Product(torch.nn.Module):  # type: ignore[misc]
    """Each frame has its own scale, so a loud frame costs the others no precision, and a batch changes no result."""

    def __init__(self, layer: Any, *, axis: int) -> None:
        super().__init__()
        weights, scales = _rounded(layer.weight.detach().flatten(1))
        self._weights, self._scales, self._bias, self._axis = weights.T, scales.T, layer.bias, axis

    def forward(self, values: Any) -> Any:
        frames, scales = _rounded(values.movedim(self._axis, -1).contiguous())
        sums = torch._int_mm(frames.flatten(0, -2), self._weights).unflatten(0, frames.shape[:-1])
        products = sums.to(values.dtype).mul_(scales).mul_(self._scales)
        return (products if self._bias is None else products.add_(self._bias)).movedim(-1, self._axis)


def _rounded(rows: Any) -> tuple[Any, Any]:
    scales = rows.abs().amax(-1, keepdim=True).clamp_(min=1e-12) / _TOP
    return (rows / scales).round_().to(torch.int8), scales
