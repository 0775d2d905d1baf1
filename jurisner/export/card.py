"""The model card."""

from collections.abc import Sequence
from typing import Any

from jurisner.export.verify import GraphCheck
from jurisner.recognition.model_folder import ModelFolder
from jurisner.training.checkpoints import Checkpoint


def model_card(
    name: str,
    checkpoint: Checkpoint,
    folder: ModelFolder,
    *,
    int8: bool,
    fused_layers: int,
    checked_on: str,
    checks: Sequence[GraphCheck],
    notes: str,
) -> str:
    config, settings = checkpoint.model.config, folder.settings
    lines = [
        f"# {name}",
        "",
        "An entity model for jurisner. Use it with `jurisner run --model FOLDER`.",
        "",
        f"- Fingerprint: `{folder.fingerprint}`",
        f"- Labels: {', '.join(folder.labels)}",
        f"- Shape: {config.model_type}, {config.num_hidden_layers} layers of {config.hidden_size}, "
        f"{config.vocab_size:,} pieces; attention is fused in {fused_layers} layers",
        f"- Windows: {settings.window} pieces, overlapping by {settings.overlap}",
        f"- Precision: {'int8' if int8 else 'fp32'} on the CPU, fp16 on the GPU",
        "",
    ]
    if checkpoint.history:
        lines += [
            "## Training",
            "",
            "| Step | Base model | Data | Epochs | Result |",
            "| --- " * 5 + "|",
        ]
        lines += [
            f"| {step['step']} | {step['base']} | {'; '.join(step['data'])} | {step['epochs']} "
            f"| {_result(step)} |"
            for step in checkpoint.history
        ]
        lines.append("")
    lines += [
        "## Export check",
        "",
        f"Each graph against the torch model, which finds {checks[0].mentions:,} mentions "
        f"in {checked_on}.",
        "",
        "| Graph | Ran on | Mentions that differ (%) | F1 | Torch F1 |",
        "| --- " * 5 + "|",
        *(
            f"| {c.graph} | {c.ran_on} | {_percent(c.disagreement)} | {_percent(c.f1)} "
            f"| {_percent(c.torch_f1)} |"
            for c in checks
        ),
        "",
        notes,
    ]
    return "\n".join(lines).rstrip() + "\n"


def _result(step: dict[str, Any]) -> str:
    if "perplexity" in step:
        return "held-out perplexity from {:,.1f} to {:,.1f}".format(*step["perplexity"])
    return f"dev F1 {_percent(step.get('dev_f1'))}"


def _percent(share: float | None) -> str:
    return "no labels" if share is None else f"{100 * share:.2f}"
