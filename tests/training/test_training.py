import numpy as np
import torch

from minutestream.models import network
from training.acts import COLUMN, act_runs
from training.meetings import encode, invented
from training.network import fit, vocabulary_of


def test_the_invented_meetings_are_well_formed_and_some_are_held_out():
    meetings = list(invented())
    assert len({meeting.name for meeting in meetings}) == len(meetings) > 500
    assert 0.08 < sum(meeting.is_held_out for meeting in meetings) / len(meetings) < 0.17


def test_training_learns_and_numpy_runs_the_same_network(encoder):
    meetings = encode([meeting for meeting, _ in zip(invented(), range(3), strict=False)], encoder)
    runs = [run for meeting in meetings for run in act_runs(meeting, encoder)]
    vocabulary = vocabulary_of(meetings, least=1)
    head = fit(runs, vocabulary, epochs=150, seed=0)
    with torch.no_grad():
        in_torch = head(runs)[: len(meetings[0].sentences)].numpy()
    weights = {name: values.numpy() for name, values in head.state_dict().items()}
    in_numpy = network.judge(weights, network.in_context(weights, network.Seen.of(meetings[0].sentences, vocabulary)))

    np.testing.assert_allclose(in_numpy, in_torch, atol=1e-3)
    assert runs[0].targets[in_numpy[:, COLUMN["task"]].argmax(), COLUMN["task"]] == 1
