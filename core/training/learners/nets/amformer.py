"""AMFormer (Cheng et al., "Arithmetic Feature Interaction Is Necessary for Deep Tabular Learning").

Written from its description. Two things differ from the authors' code: the multiplicative stream is capped, not
rescaled by the batch, so one patient's risk never depends on another's; and top-k attention passes gradients.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from ....model.encoder import Feature

_LARGEST_EXPONENT = 10.0


@dataclass(frozen=True)
class Size:
    width: int
    heads: int
    # Tokens after each block.
    prompts: tuple[int, ...]
    attention_dropout: float
    feed_forward_dropout: float
    additive_k: int = 8
    multiplicative_k: int = 4


SIZES = {"small": Size(32, 2, (8, 4, 2), 0.2, 0.2), "paper": Size(336, 12, (200, 100, 50), 0.5, 0.4)}


class Embedding(nn.Module):
    """A number x becomes x*w + b. A category's token is its level's row; with no level set, the spare row b."""

    membership: Tensor

    def __init__(self, features: Sequence[Feature], width: int) -> None:
        super().__init__()
        widths = torch.tensor([int(feature.width) for feature in features])
        self.register_buffer("membership", torch.eye(len(features)).repeat_interleave(widths, dim=1))
        self.rows = nn.Parameter(torch.randn(int(widths.sum()), width))
        self.spare = nn.Parameter(torch.randn(len(features), width))
        self.summary = nn.Parameter(torch.randn(1, width))

    def forward(self, x: Tensor) -> Tensor:
        # The summary token is a feature that no column belongs to.
        membership = torch.cat([torch.zeros_like(self.membership[:1]), self.membership])
        return (x[:, None, :] * membership) @ self.rows + torch.cat([self.summary, self.spare])


class Stream(nn.Module):
    def __init__(self, tokens: int, prompts: int, size: Size, multiplicative: bool) -> None:
        super().__init__()
        self.heads, self.multiplicative = size.heads, multiplicative
        self.k = min(tokens, size.multiplicative_k if multiplicative else size.additive_k)
        self.prompts = nn.Parameter(torch.randn(1, prompts, size.width))
        self.query, self.key, self.value = (nn.Linear(size.width, size.width, bias=False) for _ in range(3))
        self.output = nn.Linear(size.width, size.width)
        self.dropout = nn.Dropout(size.attention_dropout)

    def _by_head(self, tokens: Tensor) -> Tensor:
        return tokens.reshape(-1, tokens.shape[1], self.heads, self.key.out_features // self.heads).transpose(1, 2)

    def forward(self, tokens: Tensor) -> Tensor:
        if self.multiplicative:
            tokens = torch.log(1 + torch.relu(tokens))
        queries, keys = self._by_head(self.query(self.prompts)), self._by_head(self.key(tokens))
        scores = queries @ keys.transpose(2, 3) * (self.key.out_features // self.heads) ** -0.5
        kept = scores >= scores.topk(self.k).values[..., -1:]
        weights = self.dropout(scores.masked_fill(~kept, -1e9).softmax(dim=-1))
        mixed = (weights @ self._by_head(self.value(tokens))).transpose(1, 2).flatten(2)
        return self.output(mixed.clamp(max=_LARGEST_EXPONENT).exp() if self.multiplicative else mixed)


class AlongTokens(nn.Linear):
    def forward(self, tokens: Tensor) -> Tensor:
        return self.weight @ tokens + self.bias[:, None]


class Block(nn.Module):
    def __init__(self, tokens: int, prompts: int, size: Size) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(size.width)
        self.streams = nn.ModuleList(Stream(tokens, prompts, size, multiplicative) for multiplicative in (False, True))
        self.fuse = AlongTokens(2 * prompts, prompts)
        self.skip = nn.Identity() if tokens == prompts else AlongTokens(tokens, prompts)
        self.widen = nn.Sequential(nn.LayerNorm(size.width), nn.Linear(size.width, 8 * size.width))
        self.narrow = nn.Sequential(nn.Dropout(size.feed_forward_dropout), nn.Linear(4 * size.width, size.width))

    def forward(self, tokens: Tensor) -> Tensor:
        normal = self.norm(tokens)
        tokens = self.skip(tokens) + self.fuse(torch.cat([stream(normal) for stream in self.streams], dim=1))
        content, gate = self.widen(tokens).chunk(2, dim=-1)
        return tokens + self.narrow(content * nn.functional.gelu(gate))


class Amformer(nn.Module):
    def __init__(self, features: Sequence[Feature], size: Size) -> None:
        super().__init__()
        counts = (len(features) + 1, *size.prompts)
        blocks = (Block(tokens, prompts, size) for tokens, prompts in zip(counts, size.prompts, strict=False))
        self.body = nn.Sequential(Embedding(features, size.width), *blocks)
        self.head = nn.Sequential(nn.LayerNorm(size.width), nn.ReLU(), nn.Linear(size.width, 1))

    def forward(self, x: Tensor) -> Tensor:
        """One logit for each patient."""
        return self.head(self.body(x)[:, 0])
