"""What speakers are called now, after any renames and merges."""

from dataclasses import dataclass, field

from minutestream.schemas.corrections import SpeakerRenamed


def is_same_name(one: str | None, other: str) -> bool:
    return one is not None and one.casefold() == other.casefold()


@dataclass
class Names:
    _now: dict[str, str] = field(default_factory=dict)  # by former name, in lower case

    def of(self, speaker: str | None) -> str | None:
        return self._now.get((speaker or "").casefold(), speaker)

    def rename(self, renamed: SpeakerRenamed) -> None:
        for former, name in self._now.items():
            if is_same_name(name, renamed.speaker):
                self._now[former] = renamed.name
        self._now.setdefault(renamed.speaker.casefold(), renamed.name)
