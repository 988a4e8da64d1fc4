import json
import random

import numpy as np
import pytest
import torch

from minutestream.models.tagger.onnx_tagger import OnnxTagger
from minutestream.models.tagger.outputs import Pointer, Tag
from minutestream.models.tagger.protocol import Passage
from minutestream.schemas.outputs import UtteranceRecorded
from training.tagger import corpus, fit
from training.tagger.augment import as_it_is, varied
from training.tagger.export import export
from training.tagger.network import Network
from training.tagger.targets import Targets

CALL = corpus.Meeting(
    "boiler",
    "halting",
    "en",
    [
        corpus.Utterance("Ana", "So the boiler quote came in. It's huge."),
        corpus.Utterance("Raj", "I'll, um, send it to the, to the landlord by Friday."),
    ],
    [corpus.Topic(0, "boiler quote", "boiler quote")],
    {
        "t1": corpus.Label(
            "task", "send it", [1], owner="Raj", due_text="by Friday", words=[(50, 57), (66, 81)], subject=[(7, 19)]
        )
    },
)


class Whole(random.Random):
    """With this, a short meeting is one window."""

    def randint(self, least, most):
        return most


@pytest.fixture(scope="module")
def table(encoder):
    return encoder.token_table()


def test_every_label_of_the_halting_talk_is_found_in_its_words():
    meetings = corpus.halting_talk()
    assert len({meeting.name for meeting in meetings}) == len(meetings) > 300
    assert all(label.words for meeting in meetings for label in meeting.labels.values())


def test_labels_of_real_meetings_hold_positions_and_no_words():
    def strings(value):
        if isinstance(value, dict | list):
            return {text for part in (value.values() if isinstance(value, dict) else value) for text in strings(part)}
        return {value} if isinstance(value, str) else set()

    for name in ("calls", "ratings"):
        for row in map(json.loads, (corpus.TRAINING / f"labels/{name}.jsonl").read_text().splitlines()):
            kinds = {*corpus.KIND_OF.values(), "title"}
            assert strings(row) <= {row["meeting"], "send", "edit", "junk", *kinds}


@pytest.mark.parametrize("seed", range(20))
def test_targets_follow_their_words_however_the_meeting_is_written(table, seed):
    lines = varied(CALL, random.Random(seed))
    (example,) = Targets(CALL, lines, table.tokenizer).examples(Whole())
    (pointed,) = example.pointed
    said = {
        pointer: table.tokenizer.decode([example.ids[n] for n in tokens]) for pointer, tokens in pointed.tokens.items()
    }
    assert (said[Pointer.START], said[Pointer.SUBJECT_END], said[Pointer.DEADLINE_START]) == ("send", "quote", "by")
    assert example.sentence_targets[pointed.sentence, Tag.TASK, 0] == 1


def test_training_resumes_and_onnx_runtime_runs_what_it_learned(table, tmp_path, monkeypatch):
    monkeypatch.setattr(fit, "WARM_UP", 1)
    monkeypatch.setattr(fit, "BATCH_TOKENS", 1)
    (example,) = Targets(CALL, as_it_is(CALL), table.tokenizer).examples(Whole())
    asked = []

    def epoch(_):
        asked.append(True)
        if len(asked) == 2:
            raise KeyboardInterrupt
        return [example] * 40

    torch.manual_seed(0)
    with pytest.raises(KeyboardInterrupt):
        fit.fit(Network(table.folder, [0]), [epoch] * 3, tmp_path / "checkpoint.pt", rate=5e-4)
    epochs = fit.fit(network := Network(table.folder, [0]), [epoch] * 3, tmp_path / "checkpoint.pt", rate=5e-4)
    assert len(asked) == 4  # the first epoch was not done again

    fit.average(network, epochs[1:])
    export(network, tmp_path)
    said = [UtteranceRecorded(str(n), n, *u, None, None, (str(n),), False) for n, u in enumerate(CALL.utterances)]
    tags = OnnxTagger(lambda: table, tmp_path).tag(Passage([], said, [], {"Ana": "Ana", "Raj": "Raj"}))
    task = max((line for line in tags.lines if line.kind == "task"), key=lambda line: line.likelihood)
    assert (task.text, task.owner, task.due_text) == ("Boiler quote: Send it to the landlord.", "Raj", "by Friday")
    with torch.no_grad():
        in_torch = (example.pooling @ network.eval()([example])[0].numpy())[:, Tag.TOPIC_START]
    np.testing.assert_allclose(tags.topic_starts, in_torch[[0, 2]], atol=0.15)
