"""The tagger in PyTorch: the public encoder's first layers, tuned, over its frozen token embeddings."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import AutoModel

from minutestream.models.tagger.outputs import (
    DISTANCES,
    KINDS,
    POINTER_WIDTH,
    SEGMENTS,
    WIDTH,
    Pointer,
    Tag,
    distances,
    pointer_logits,
)
from minutestream.models.tagger.tokens import attention_bias, positions
from training.tagger.targets import Example

DROPOUT = 0.1
HIDDEN_WORDS = 0.06  # the share of tokens that is masked, so that no organisation's jargon is relied on
MASK = 250001
SHAPE_STEP = 32  # lengths are padded to a multiple, since oneDNN compiles a kernel for each shape

# What a mistake in each tag counts, and in a pointer.
TAG_WEIGHTS = dict.fromkeys(Tag, 1.0) | {
    Tag.DECISION: 2.0,
    Tag.TASK: 2.0,
    Tag.ABOUT_DECISION: 0.5,
    Tag.ABOUT_TASK: 0.5,
    Tag.POINT: 0.7,
    Tag.HANDS_OVER: 2.0,
    Tag.REVERSES: 2.0,
    Tag.KEEP: 0.25,
    Tag.TITLE_WORD: 0.06,
    Tag.TITLE_START: 0.3,
    Tag.TITLE_END: 0.3,
}
POINTER_WEIGHT = 0.7


class Network(nn.Module):
    def __init__(self, folder: Path, layers: Sequence[int]) -> None:
        super().__init__()
        public = AutoModel.from_pretrained(folder)
        self.config, embeddings = public.config.to_dict() | {"num_hidden_layers": len(layers)}, public.embeddings
        self._table = embeddings.word_embeddings.weight.detach()
        self.positions = nn.Parameter(
            embeddings.position_embeddings.weight + embeddings.token_type_embeddings.weight[0]
        )
        self.norm = embeddings.LayerNorm
        self.layers = nn.ModuleList(public.encoder.layer[number] for number in layers)
        width = self._table.shape[1]
        self.added = nn.ParameterDict(
            {
                "segments": 0.02 * torch.randn(SEGMENTS, width),
                "output_weight": 0.02 * torch.randn(WIDTH, width),
                "output_bias": torch.cat([torch.full([len(Tag)], -3.0), torch.zeros(WIDTH - len(Tag))]),
                "kind_queries": torch.zeros(len(KINDS), len(Pointer), POINTER_WIDTH),
                "distance_bias": torch.zeros(len(Pointer), DISTANCES),
            }
        )
        with torch.no_grad():
            self.added["output_bias"][[Tag.KEEP, Tag.READS_ALONE]] = torch.tensor([2.0, 0.0])
            steps = (torch.arange(DISTANCES) // 2 - DISTANCES // 4).abs()
            self.added["distance_bias"] -= 2 + 2 * steps.float().log1p()
        # Drawing fresh noise would take a fifth of a step, so rows are drawn from a stock.
        self._noise = functional.dropout(torch.ones(4096, width), DROPOUT)

    def forward(self, examples: Sequence[Example]) -> list[Tensor]:
        """For each example, a row of outputs for each token."""
        lengths = [len(example.ids) for example in examples]
        padded = [length + -length % (SHAPE_STEP if length > SHAPE_STEP * 2 else 8) for length in lengths]
        padded[-1] += -sum(padded) % SHAPE_STEP
        rows = torch.cat([self._embedded(example, size) for example, size in zip(examples, padded, strict=True)])
        masks = [_attention_mask(example, size) for example, size in zip(examples, padded, strict=True)]
        rows = self._dropout(self.norm(rows))
        with torch.autocast("cpu", torch.bfloat16):
            for layer in self.layers:
                rows = self._layer(layer, rows, masks)
        outputs = functional.linear(rows.float(), self.added["output_weight"], self.added["output_bias"])
        return [output[:length] for output, length in zip(outputs.split(padded), lengths, strict=True)]

    def loss(self, examples: Sequence[Example]) -> Tensor:
        weights, total = torch.tensor(list(TAG_WEIGHTS.values())), torch.zeros(())
        for example, outputs in zip(examples, self(examples), strict=True):
            pooled = torch.from_numpy(example.pooling) @ outputs
            for logits, targets in ((pooled, example.sentence_targets), (outputs, example.token_targets)):
                target, weight = torch.from_numpy(targets).unbind(-1)
                total = total + functional.binary_cross_entropy_with_logits(
                    logits[:, : len(Tag)], target, weight * weights, reduction="sum"
                )
            total = total + POINTER_WEIGHT * self._pointer_loss(example, outputs, pooled)
        return total

    def _pointer_loss(self, example: Example, outputs: Tensor, pooled: Tensor) -> Tensor:
        total = torch.zeros(())
        for sentence, kind, wanted in example.pointed:
            assert example.window
            bias = self.added["distance_bias"][:, distances(example.window, sentence)]
            logits = pointer_logits(outputs, pooled[sentence], self.added["kind_queries"][KINDS.index(kind)], bias)
            likelihoods = functional.pad(logits, (0, 1)).log_softmax(-1)
            for pointer, tokens in wanted.items():
                total = total - likelihoods[pointer, tokens or [-1]].logsumexp(0)
        return total

    def _embedded(self, example: Example, size: int) -> Tensor:
        ids = torch.tensor(example.ids)
        if self.training and example.window:
            ids = torch.where((torch.rand(len(ids)) < HIDDEN_WORDS) & (ids > 2), MASK, ids)
        rows = (
            self._table[ids]
            + self.positions[positions(example.sentence_of)]
            + self.added["segments"][np.asarray(example.segments)]
        )
        return functional.pad(rows, (0, 0, 0, size - len(ids)))

    def _layer(self, layer: nn.Module, rows: Tensor, masks: Sequence[Tensor]) -> Tensor:
        """BERT's own layer, but over examples laid end to end. PyTorch's fused attention is slower on a CPU."""
        part, heads, sizes = layer.get_submodule, self.config["num_attention_heads"], [mask.shape[1] for mask in masks]
        projected = (part(f"attention.self.{name}")(rows) for name in ("query", "key", "value"))
        by_head = (each.unflatten(1, (heads, -1)).transpose(0, 1).split(sizes, 1) for each in projected)
        attended = [
            torch.baddbmm(mask, query, key.mT, alpha=key.shape[-1] ** -0.5).softmax(-1) @ value
            for mask, query, key, value in zip(masks, *by_head, strict=True)
        ]
        change = part("attention.output.dense")(torch.cat(attended, 1).transpose(0, 1).flatten(1))
        rows = part("attention.output.LayerNorm")(rows + self._dropout(change))
        change = part("output.dense")(functional.gelu(part("intermediate.dense")(rows)))
        result: Tensor = part("output.LayerNorm")(rows + self._dropout(change))
        return result

    def _dropout(self, rows: Tensor) -> Tensor:
        return rows * self._noise[torch.randint(len(self._noise), [len(rows)])] if self.training else rows


def _attention_mask(example: Example, size: int) -> Tensor:
    padding = size - len(example.ids)
    mask = torch.from_numpy(attention_bias(np.pad(example.sentence_of, (0, padding), "edge"))).bfloat16()
    mask[:, :, len(example.ids) :] = -1e4
    return mask
