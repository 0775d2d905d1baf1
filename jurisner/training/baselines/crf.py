"""A linear-chain CRF. Scores are rows, words, tags; padding is on the right."""

import torch


def negative_log_likelihood(
    scores: torch.Tensor, transitions: torch.Tensor, tags: torch.Tensor, present: torch.Tensor
) -> torch.Tensor:
    gold = (scores.gather(2, tags[..., None])[..., 0] * present).sum()
    gold = gold + (transitions[tags[:, :-1], tags[:, 1:]] * present[:, 1:]).sum()
    total = scores[:, 0]
    for word in range(1, scores.shape[1]):
        further = (total[..., None] + transitions).logsumexp(1) + scores[:, word]
        total = torch.where(present[:, word, None], further, total)
    return (total.logsumexp(1) * present[:, 0]).sum() - gold


def best_tags(
    scores: torch.Tensor, transitions: torch.Tensor, present: torch.Tensor
) -> torch.Tensor:
    best, came_from = scores[:, 0], []
    itself = torch.arange(scores.shape[2], device=scores.device)
    for word in range(1, scores.shape[1]):
        further, before = (best[..., None] + transitions).max(1)
        best = torch.where(present[:, word, None], further + scores[:, word], best)
        came_from.append(torch.where(present[:, word, None], before, itself))
    tags = [best.argmax(1)]
    for before in reversed(came_from):
        tags.append(before.gather(1, tags[-1][:, None])[:, 0])
    return torch.stack(tags[::-1], 1)
