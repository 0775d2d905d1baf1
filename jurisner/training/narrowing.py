"""Make a student's feed-forward blocks narrower, and so faster, at little cost."""

from collections.abc import Sequence
from functools import partial

import torch

from jurisner.errors import UsageError
from jurisner.training.checkpoints import Checkpoint

_ROUNDS = 16
_RIDGE = 1e-4


def narrow(student: Checkpoint, passages: Sequence[str], *, width: int) -> None:
    """Drop the units that the rest can best stand in for on `passages`, and refit the rest."""
    config = student.model.config
    if not 0 < width <= config.intermediate_size:
        raise UsageError(
            f"--feed-forward is {width}. It can be at most the base's {config.intermediate_size}."
        )
    if width == config.intermediate_size:
        return
    layers = student.model.bert.encoder.layer
    for layer, moments in zip(layers, _second_moments(student, passages), strict=True):
        up, down = layer.intermediate.dense, layer.output.dense
        weights = torch.cat([down.weight.data, down.bias.data[:, None]], 1).double()
        kept, refitted = _keep_units(moments, weights, width)
        up.weight.data, up.bias.data = up.weight.data[kept], up.bias.data[kept]
        down.weight.data = refitted[:, :-1].float().contiguous()
        down.bias.data = refitted[:, -1].float().contiguous()
        up.out_features = down.in_features = width
    config.intermediate_size = width


def _second_moments(student: Checkpoint, passages: Sequence[str]) -> list[torch.Tensor]:
    """For each layer, of its units and a last one that is always 1, for the bias."""
    model = student.model
    size = model.config.intermediate_size + 1
    blocks = [layer.output.dense for layer in model.bert.encoder.layer]
    totals = [torch.zeros(size, size, dtype=torch.float64, device=model.device) for _ in blocks]

    def add(total: torch.Tensor, _: torch.nn.Module, inputs: tuple[torch.Tensor]) -> None:
        units = torch.nn.functional.pad(inputs[0].flatten(0, 1), (0, 1), value=1)
        total.add_(units.T @ units)

    hooks = [
        block.register_forward_pre_hook(partial(add, total))
        for block, total in zip(blocks, totals, strict=True)
    ]
    model.eval()
    for _ in student.recognizer().word_probabilities(passages):
        pass
    for hook in hooks:
        hook.remove()
    return totals


def _keep_units(
    moments: torch.Tensor, weights: torch.Tensor, width: int
) -> tuple[torch.Tensor, torch.Tensor]:
    """Least squares. A few units go in each round, since twins each look needless alone."""
    moments = moments.clone()
    moments.diagonal().add_(_RIDGE * moments.diagonal().mean())
    wanted = weights @ moments
    units = torch.arange(len(moments), device=moments.device)
    for count in torch.linspace(len(units), width + 1, _ROUNDS + 1)[1:].round().long().tolist():
        inverse = torch.linalg.inv(moments[units][:, units])
        harm = (wanted[:, units] @ inverse).square().sum(0) / inverse.diagonal()
        harm[-1] = torch.inf
        units = units[harm.topk(count).indices.sort().values]
    return units[:-1], torch.linalg.solve(moments[units][:, units], wanted[:, units].T).T
