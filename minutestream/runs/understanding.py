"""What a question means in its conversation, or what must be asked back."""

from collections.abc import Mapping
from typing import NamedTuple

from minutestream.context.conversation import Conversation
from minutestream.language.asking import Asked, read_question
from minutestream.language.people import mentioned_speakers
from minutestream.language.text import language_of
from minutestream.render.answers import WORDINGS


class Understood(NamedTuple):
    goal: str  # in the asker's words
    asked: Asked  # what is searched for
    subject: str  # what "it" will mean in the next question
    asks_back: str | None = None


def understand(question: str, conversation: Conversation, people: Mapping[str, str], user: str) -> Understood:
    goal = f"{conversation.unclear} {question}".strip()
    asked, wordings = read_question(goal, people), WORDINGS[language_of(goal)]
    if asked.listing == "tasks" and asked.is_about_the_asker and not asked.people:
        if not (named := mentioned_speakers(user, people)):
            return Understood(goal, asked, conversation.subject, wordings.which_speaker(set(people.values())))
        asked = asked._replace(people=named)
    if asked.listing:
        return Understood(goal, asked, conversation.subject)
    if conversation.subject and asked.leans_on_earlier:
        return Understood(goal, read_question(f"{goal} {conversation.subject}", people), conversation.subject)
    if asked.names_nothing:
        return Understood(goal, asked, conversation.subject, wordings.which_subject)
    return Understood(goal, asked, " ".join(asked.words))
