"""The title head: a lexicon of words that turn up in titles, and a ranker of the phrases that a topic says."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch

from minutestream.language.text import tokens
from minutestream.language.vocabulary import FUNCTION_WORDS, Word, words_of
from minutestream.models.sentence import Sentence
from minutestream.models.titles import EARLIER, phrases_of
from training.meetings import Meeting
from training.network import Judge

FOLDS = 4
EPOCHS = 12
RARE = 2  # a word that no more topics than this have said is left to count as unseen
RARE_BESIDE = 15
SHARPNESS = 4  # how much more a better phrase counts

Example = tuple[torch.Tensor, torch.Tensor]


def lexicon_of(meetings: Sequence[Meeting]) -> dict[str, list[int]]:
    counts: dict[str, list[int]] = {}
    for title, sentences, _ in _titled_topics(meetings):
        titled, edge = set(terms(title)), Word(".", "x")
        said = {
            (entry, word.key)
            for words in ((edge, *words_of(sentence.text), edge) for sentence in sentences)
            for before, word, after in zip(words, words[1:], words[2:], strict=False)
            if word.is_content
            for entry in (word.key, f"{before.key}>", f"<{after.key}")
        }
        is_titled = {key: set(terms(key)) <= titled for key in {key for _, key in said}}
        for entry, key in said:
            said_and_titled = counts.setdefault(entry, [0, 0])
            said_and_titled[0] += 1
            said_and_titled[1] += is_titled[key]
    return {
        key: count for key, count in sorted(counts.items()) if count[0] > (RARE_BESIDE if _is_context(key) else RARE)
    }


def _is_context(key: str) -> bool:
    return key.startswith("<") or key.endswith(">")


def title_examples(meetings: Sequence[Meeting]) -> list[Example]:
    """Each topic's phrases, with their overlap with its title. A topic is never judged by a lexicon that saw it."""
    examples = []
    for fold in range(FOLDS):
        lexicon = lexicon_of([meeting for number, meeting in enumerate(meetings) if number % FOLDS != fold])
        for title, sentences, earlier in _titled_topics(meetings[fold::FOLDS]):
            phrases = phrases_of(sentences, {s.speaker for s in sentences if s.speaker}, lexicon, earlier)
            overlaps = torch.tensor([overlap(phrase.text, title) for phrase in phrases])
            if overlaps.any():
                examples.append((torch.from_numpy(np.stack([phrase.features for phrase in phrases])), overlaps))
    return examples


def fit_titles(examples: Sequence[Example], seed: int) -> Judge:
    torch.manual_seed(seed)
    ranker = Judge(examples[0][0].shape[1], 1)
    optimiser = torch.optim.AdamW(ranker.parameters(), 3e-3, weight_decay=0.1)
    for _ in range(EPOCHS):
        for batch in torch.randperm(len(examples)).split(32):
            losses = [
                -(overlaps**SHARPNESS * ranker(features)[:, 0].log_softmax(0)).sum() / overlaps.max() ** (SHARPNESS - 1)
                for features, overlaps in (examples[index] for index in batch)
            ]
            optimiser.zero_grad()
            torch.autograd.backward(torch.stack(losses).mean())
            optimiser.step()
    return ranker


def overlap(phrase: str, title: str) -> float:
    """F1 of their words, or of their Chinese characters."""
    ours, theirs = set(terms(phrase)), set(terms(title))
    return 2 * len(ours & theirs) / (len(ours) + len(theirs)) if ours else 0.0


def terms(text: str) -> Iterator[str]:
    return (token.removesuffix("s") for token in tokens(text) if token not in FUNCTION_WORDS)


def _titled_topics(meetings: Sequence[Meeting]) -> Iterator[tuple[str, list[Sentence], list[Sentence]]]:
    """Each with its sentences, and those just before."""
    for meeting in meetings:
        earlier: list[Sentence] = []
        for topic, sentences in meeting.spoken_topics():
            if topic.title:
                yield topic.title, sentences, earlier
            earlier = [*earlier, *sentences][-EARLIER:]
