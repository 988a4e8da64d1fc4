"""What the clause head sees of each clause of a statement, besides its words."""

import math
from collections.abc import Sequence

import numpy as np

from minutestream.language.deadlines import find_deadline
from minutestream.language.people import is_promise, is_request
from minutestream.language.text import count_words, has_han
from minutestream.language.vocabulary import content_words
from minutestream.models.vectors import Vectors


def clause_features(clauses: Sequence[str]) -> Vectors:
    contents = [len(content_words(clause)) for clause in clauses]
    framed = [is_promise(clause) or is_request(clause) for clause in clauses]
    rows = [
        [
            1,
            place == 0,
            place == len(clauses) - 1,
            math.log(len(clauses)),
            math.log1p(count_words(clause)),
            math.log1p(contents[place]),
            contents[place] == 0,
            contents[place] / (sum(contents) + 1),
            framed[place],
            any(framed[:place]),
            any(framed[place + 1 :]),
            math.log1p(sum(contents[place + 1 :])) * any(framed[place + 1 :]),
            place > 0 and clauses[place - 1].rstrip().endswith(tuple(".?!。？！")),
            clause.rstrip().endswith(tuple(".。")) and place < len(clauses) - 1,
            clause.rstrip().endswith(tuple("?!？！")),
            find_deadline(clause) is not None,
            has_han(clause),
        ]
        for place, clause in enumerate(clauses)
    ]
    return np.array(rows, np.float32)
