"""Which names in different meetings mean one person. In doubt, they are kept apart."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from itertools import product

from minutestream.language.text import HAN, has_han

_LABEL = re.compile(
    r"(?:speaker|spk|participant|guest|user|unknown|channel|[说說]话人|[发發]言人|[讲講]话人)?[ _-]*(?:\d+|[a-z])?",
    re.IGNORECASE,
)
_FAMILIAR = re.compile(f"[小老阿]([{HAN}])|([{HAN}])(?:[总總工姐哥]|老[师師]|[经經]理|主任|[师師]傅|[医醫]生)")


def is_label(name: str) -> bool:
    """As "Speaker 1" is, who is somebody else in every meeting."""
    return _LABEL.fullmatch(name) is not None


class People:
    def __init__(self, names: Iterable[str]) -> None:
        self._whole = {_parts(name): name for name in sorted(names, reverse=True) if not is_label(name)}
        self._fuller: defaultdict[str, set[str]] = defaultdict(set)
        is_bilingual = len({has_han(name) for name in self._whole.values()}) > 1
        for parts, name in self._whole.items():
            for form in _shorter_forms(parts) | (_romanised(parts[0]) if is_bilingual and parts else set()):
                self._fuller[form].add(name)

    def person(self, name: str) -> str:
        """The fullest name that it can only be short for, or a spelling of."""
        parts = _parts(name)
        familiar = _FAMILIAR.fullmatch("".join(parts))
        fuller = self._fuller.get(familiar[1] or familiar[2] if familiar else "".join(parts), set())
        people = {self.person(other) for other in fuller if _parts(other) != parts}
        return people.pop() if len(people) == 1 else self._whole.get(parts, name)


@lru_cache(maxsize=65536)
def _parts(name: str) -> tuple[str, ...]:
    """Without case, accents or an aside in brackets. "Lima, Ana" is Ana Lima."""
    plain = unicodedata.normalize("NFKD", re.sub(r"[(\[（].*", "", name).casefold())
    family, _, given = "".join(c for c in plain if not unicodedata.combining(c)).partition(",")
    return tuple(re.findall(rf"[{HAN}]+|[^\W_{HAN}]+", f"{given} {family}"))


def _shorter_forms(parts: tuple[str, ...]) -> set[str]:
    if len(parts) > 1:
        return {parts[0], parts[-1]}
    if parts and has_han(name := parts[0]) and not _FAMILIAR.fullmatch(name) and len(name) > 1:
        return {name[0], name[-2:]} - {name}
    return set()


def _romanised(name: str) -> set[str]:
    """Both orders, and the given name alone. A surname is often read otherwise than the same character elsewhere."""
    if not (has_han(name) and 2 <= len(name) <= 4):
        return set()
    from pypinyin import Style, lazy_pinyin, pinyin  # it takes a fifth of a second, and few tenants need it

    given = "".join(lazy_pinyin(name[1:])).replace("v", "u")
    families = (family.replace("v", "u") for family in pinyin(name[0], Style.NORMAL, heteronym=True)[0])
    return {given, *(order.format(f, given) for f, order in product(families, ("{0}{1}", "{1}{0}")))}
