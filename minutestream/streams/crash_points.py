"""The moments between which a crash has different effects. Tests replace `reached` to stop a process at one."""

from typing import Literal

CrashPoint = Literal["decided", "committed", "acknowledged", "publishing", "published"]


def reached(point: CrashPoint) -> None:
    """Does nothing outside tests."""
