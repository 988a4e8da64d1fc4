"""The mood head: logistic regression on a topic's mean vector."""

from collections.abc import Sequence

import numpy as np
from sklearn.linear_model import LogisticRegression

from minutestream.models.heads import Array
from minutestream.models.moods import MOODS, gist
from training.meetings import Meeting


def fit_moods(meetings: Sequence[Meeting]) -> dict[str, Array]:
    topics = [topic for meeting in meetings for topic in meeting.spoken_topics()]
    moods = [[*map(str, MOODS)].index(topic.mood) for topic, _ in topics]
    model = LogisticRegression(C=30, max_iter=2000).fit([gist(sentences) for _, sentences in topics], moods)
    weight, bias = (np.ascontiguousarray(values, np.float32) for values in (model.coef_, model.intercept_))
    return {"mood_weight": weight, "mood_bias": bias}
