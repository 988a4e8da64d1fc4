"""Words, and which of them carry content."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import rjieba

from minutestream.language.text import HAN, has_han

FUNCTION_WORDS = frozenset(
    """
    a about above actually after again ah all almost along already alright also always am an and another any anybody
    anyone anything anyway are aren't around as at away aye back basically be because been before being bit both but by
    bye can can't cause cheers come comes could couldn't definitely did didn't do does doesn't doing don't done down
    each either else enough even ever every everybody everyone everything exactly fine for from get gets getting give
    go goes going gone gonna good got gotta great guess had hasn't has have haven't having he he'd he'll he's hello her
    here here's how's hi him his hmm honestly how huh i i'd i'll i'm i've if in into is isn't it it'd it'll it's its
    just keep kind know let let's like look lot made make makes many may maybe me mean might mine mm more most much
    must my need needs never next no nobody nope nor not nothing now obviously of off oh ok okay on once one ones only
    onto or other our ours out over own perhaps please pretty probably put quite rather really right said same say
    saying says see shall she she'd she'll she's should shouldn't since so some somebody someone something sorry sort
    still stuff such sure take than thank thanks that that'll that's the their theirs them then there there's these
    they they'd they'll they're they've thing things think this those though thought through till to too two uh um
    under until up us very wanna want wants was wasn't way we we'd we'll we're we've well were weren't what what's
    whatever when where whether which while who who's whose why will with without won't would wouldn't yeah yep yes yet
    you you'd you'll you're you've your yours
    mm-hmm uh-huh kay dunno
    arent cant couldnt didnt doesnt dont hasnt havent hes heres hows id ill im isnt itll ive lets shes thats theres
    theyll theyre theyve wasnt weve whats whos wont wouldnt youd youll youre youve
    """.split()
    + """
    我 你 您 他 她 它 我们 你们 他们 她们 咱 咱们 大家 自己 人家 这 那 这个 那个 这些 那些 这样 那样 这么
    那么 这种 那种 这边 那边 这儿 那儿 这里 那里 这块 一个 一些 一下 一点 一种 一样 一起 一直 一定 什么 怎么
    怎么样 为什么 多少 哪个 就是 就是说 还是 还有 也是 都是 不是 是不是 没有 有没有 可以 可能 应该 能够 能不能
    需要 觉得 认为 知道 其实 然后 所以 因为 但是 不过 而且 或者 如果 要是 的话 比如 比如说 包括 对于 关于 通过
    已经 现在 刚才 时候 非常 特别 比较 很多 真的 确实 当然 反正 东西 事情 事儿 方面 里面 好的 行吧 对对 嗯嗯
    谢谢 不能 不会 不要 不用 不行 来说 来讲 出来 起来 这是 那就 我来 我去 没问题 所谓 可是 只是 另外 最后 首先
    我們 你們 他們 這個 那個 這樣 什麼 怎麼 還是 沒有 應該 還有 就是說 這樣子 這邊 那邊 這裡 一個
    時候 東西 沒問題 不會 謝謝 比較 覺得 因為 然後 現在 已經
    """.split()
)

_FUNCTION_TAGS = frozenset("cdeoprxy")  # conjunctions, adverbs, exclamations, prepositions, pronouns, particles
_PIECE = re.compile(rf"[{HAN}]+|[^\W_{HAN}]+(?:['’.&/-][^\W_{HAN}]+)*|\S")

# For each word, the training topics that said it, and those of them that had it in their title.
Lexicon = Mapping[str, Sequence[int]]


class Word(NamedTuple):
    text: str
    tag: str  # jieba's part of speech for Chinese, "eng" for other words, and "x" for punctuation

    @property
    def key(self) -> str:
        return self.text.lower().replace("’", "'")

    @property
    def is_content(self) -> bool:
        is_scrap = len(self.text) == 1 and not self.tag.startswith("n")
        return not (is_scrap or self.tag in _FUNCTION_TAGS or self.key in FUNCTION_WORDS)


@lru_cache(maxsize=4096)
def words_of(text: str) -> tuple[Word, ...]:
    words: list[Word] = []
    for piece in _PIECE.findall(text):
        if has_han(piece):
            words += [Word(word, "n" if tag == "x" else tag) for word, tag in rjieba.tag(piece)]
        else:
            words.append(Word(piece, "eng" if piece[0].isalnum() else "x"))
    return tuple(words)


@lru_cache(maxsize=4096)
def content_words(text: str) -> frozenset[str]:
    """Without the English plural, so that "quote" meets "quotes"."""
    return frozenset(word.key.removesuffix("s") for word in words_of(text) if word.is_content)


def overlap(one: str, other: str) -> float:
    """The share of the shorter text's content words that the other has too. One shared word is never all of it."""
    ours, theirs = content_words(one), content_words(other)
    return 1.0 if ours == theirs else len(ours & theirs) / max(2, min(len(ours), len(theirs)))
