"""Frozen matrices in 8 bits, to train with on a CPU that has AVX2 and no 16-bit products."""

from typing import Any

import torch

# A few columns of a layer's input are far larger than the rest, and are multiplied unrounded.
OUTLIERS = 32
# Without VNNI, sums of two products must fit 16 bits, so the input has only seven.
ZERO = 128 if torch.cpu._is_vnni_supported() else 64


def is_faster() -> bool:
    return bool(torch.cpu._is_avx2_supported() and not torch.cpu._is_avx512_bf16_supported())


class Matrix:
    def __init__(self, weight: torch.Tensor) -> None:
        weight = weight.float()
        self.scales = weight.abs().amax(1).clamp_min(1e-12) / 127
        whole = (weight / self.scales[:, None]).round().to(torch.int8).contiguous()
        self.columns = whole.T.contiguous()
        self.packed = torch.ops.onednn.qlinear_prepack(whole, None)
        self.zeros = torch.zeros(len(whole), dtype=torch.int64)

    def times(self, given: torch.Tensor) -> torch.Tensor:
        rows = given.reshape(-1, given.shape[-1])
        sizes = rows.abs()
        large = sizes.mean(0).topk(OUTLIERS).indices
        steps = sizes.index_fill_(1, large, 0).amax(1, keepdim=True).clamp_min(1e-30) / (ZERO - 1)
        shifted = torch.addcdiv(torch.tensor(ZERO + 0.5), rows, steps, out=sizes)
        whole = shifted.index_fill_(1, large, ZERO).to(torch.uint8)
        layout = (self.packed, self.scales, self.zeros, None, 1.0, 0, torch.float32)
        out: torch.Tensor = torch.ops.onednn.qlinear_pointwise(
            whole, 1.0, ZERO, *layout, "none", [], ""
        )
        out.mul_(steps).addmm_(rows[:, large], self.columns[large] * self.scales)
        return out.view(*given.shape[:-1], -1)


class Product(torch.autograd.Function):  # type: ignore[misc, unused-ignore]
    @staticmethod
    def forward(context: Any, rows: torch.Tensor, layer: "Linear") -> torch.Tensor:
        context.layer = layer
        return layer.matrix.times(rows)

    @staticmethod
    def backward(context: Any, gradient: torch.Tensor) -> tuple[torch.Tensor, None]:
        return context.layer.transposed.times(gradient), None


class Linear(torch.nn.Module):  # type: ignore[misc, unused-ignore]
    def __init__(self, weight: torch.Tensor, is_trained_through: bool = True) -> None:
        super().__init__()
        self.matrix = Matrix(weight)
        if is_trained_through:
            self.transposed = Matrix(weight.T)

    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        out: torch.Tensor = Product.apply(rows, self)
        return out
