"""A formal vote as a decision: the motion as it was put, and the outcome as it was announced."""

from minutestream.agents.notes import Notes
from minutestream.language.cues import changes_motion, is_procedural, names_outcome, up_to_outcome
from minutestream.language.editing import with_outcome
from minutestream.language.text import count_words, join
from minutestream.language.vocabulary import overlap
from minutestream.schemas.tags import TaggedLine

LIKELY_VOTE, LIKELY_MOTION = 0.5, 0.5
REACH = 150  # utterances between a motion and its vote
READING = 3  # utterances before a motion that may be the start of its reading
SAME_MOTION = 0.6  # the share of words
LONGEST_OUTCOME = 14  # words; without punctuation, a longer one has run on into the next item
DOUBTFUL = 0.3  # the likelihood of a vote that may be on either of two motions


def decision_by(vote: TaggedLine, notes: Notes) -> TaggedLine | None:
    """None where no motion was put since the last vote."""
    if not _is_outcome(vote):
        return None
    position = notes.position_of(vote)
    earlier = notes.lines_in(position - REACH, position)
    motions, settled = list[TaggedLine](), 0
    for line in earlier[: earlier.index(vote)]:
        if _is_outcome(line):
            motions, settled = [], notes.position_of(line) + 1
        elif line.kind == "motion" and line.likelihood >= LIKELY_MOTION:
            motions.append(line)
    if not motions:
        return None
    last = next((line for line in reversed(motions) if not is_procedural(line.text)), motions[-1])
    readings = [line for line in motions if overlap(line.text, last.text) >= SAME_MOTION]
    motion = max(readings, key=lambda line: line.likelihood * line.clarity)
    # After "I move to postpone it", "Motion carries" does not adopt the resolution.
    since = notes.talk.utterances[max(settled, notes.position_of(motions[0]) - READING) : position + 1]
    is_overtaken = changes_motion(join(said.text for said in since)) and not changes_motion(
        f"{motion.text} {vote.text}"
    )
    likelihood = DOUBTFUL if is_overtaken or is_procedural(motion.text) else min(vote.likelihood, motion.likelihood)
    utterances = tuple(dict.fromkeys([*motion.utterances, *vote.utterances]))
    outcome = f"{up_to_outcome(vote.text)}." if count_words(vote.text) > LONGEST_OUTCOME else vote.text
    return TaggedLine("decision", with_outcome(motion.text, outcome), likelihood, motion.clarity, utterances)


def _is_outcome(line: TaggedLine) -> bool:
    return line.kind == "vote" and line.likelihood >= LIKELY_VOTE and names_outcome(line.text)
