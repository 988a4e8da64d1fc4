"""The experiment: the whole encoder is tuned to go from a request to its route, with no retrieval and no rules."""

from collections.abc import Sequence
from statistics import mean

import torch
from sentence_transformers import SentenceTransformer

from benchmarks.routing.curves import accuracy, lessons_in
from benchmarks.routing.office import Served
from minutestream.models.token_table import DEFAULT_ENCODER
from minutestream.policy.policies import Policy
from minutestream.policy.routes import SKILL
from minutestream.policy.training import fit
from minutestream.policy.weights import Weights

EPOCHS, BATCH, ENCODER_RATE, HEAD_RATE = 8, 16, 5e-5, 3e-3


class EndToEnd:
    def __init__(self, routes: Sequence[str]) -> None:
        torch.manual_seed(0)
        self._routes, self._encoder = routes, SentenceTransformer(DEFAULT_ENCODER, device="cpu")
        self._head = torch.nn.Linear(self._encoder.encode(["a"]).shape[1], len(routes))

    def learn(self, runs: Sequence[Served]) -> "EndToEnd":
        layers = [weights for name, weights in self._encoder.named_parameters() if "embeddings" not in name]
        self._encoder.requires_grad_(False).train()
        groups = [
            {"params": [weights.requires_grad_() for weights in layers], "lr": ENCODER_RATE},
            {"params": self._head.parameters(), "lr": HEAD_RATE},
        ]
        optimiser = torch.optim.AdamW(groups)
        decay = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, EPOCHS)
        for _ in range(EPOCHS):
            for places in torch.randperm(len(runs)).split(BATCH):
                batch = [runs[place] for place in places.tolist()]
                wanted = torch.tensor([self._routes.index(run.case.route) for run in batch])
                optimiser.zero_grad()
                torch.autograd.backward(torch.nn.functional.cross_entropy(self._scores(batch), wanted))
                optimiser.step()
            decay.step()
        return self

    @torch.no_grad()
    def accuracy(self, runs: Sequence[Served]) -> float:
        self._encoder.eval()
        return mean(self._routes[int(self._scores([run]).argmax())] == run.case.route for run in runs)

    def _scores(self, runs: Sequence[Served]) -> torch.Tensor:
        texts = [
            f"{c.command}{' in a meeting' * c.meeting}{', following up' * bool(c.after)}: {c.request}" for c, _ in runs
        ]
        return torch.as_tensor(self._head(self._encoder(self._encoder.preprocess(texts))["sentence_embedding"]))


def of_one_model(train: Sequence[Served], test: Sequence[Served]) -> dict[str, float]:
    routes, (old, new), (old_test, new_test) = (
        sorted({run.case.route for run in (*train, *test)}),
        _split(train),
        _split(test),
    )
    figures = {"all": EndToEnd(routes).learn(train).accuracy(test)}
    figures["old routes"] = (model := EndToEnd(routes).learn(old)).accuracy(old_test)
    return figures | {
        "old routes, after the new": model.learn(new).accuracy(old_test),
        "new routes": model.accuracy(new_test),
    }


def of_the_ranker(train: Sequence[Served], test: Sequence[Served]) -> dict[str, float]:
    (old, new), (old_test, new_test) = _split(train), _split(test)
    figures = {"all": accuracy(_ranker(train), test), "old routes": accuracy(ranker := _ranker(old), old_test)}
    later = _ranker(new, ranker.weights)
    return figures | {"old routes, after the new": accuracy(later, old_test), "new routes": accuracy(later, new_test)}


def _ranker(runs: Sequence[Served], start: Weights | None = None) -> Policy:
    return Policy("ranker", fit([*filter(None, lessons_in(runs))], start))


def _split(runs: Sequence[Served]) -> list[list[Served]]:
    """For forgetting, each learns the routes without a skill, and then goes on with the skills' requests alone."""
    return [[run for run in runs if run.case.route.startswith(SKILL) == is_new] for is_new in (False, True)]
