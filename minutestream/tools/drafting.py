"""The last call of a skill's plan: it writes what the skill's reads found into its template."""

import re
from functools import lru_cache

from minutestream.errors import InputError
from minutestream.render.template import Template
from minutestream.skills.folders import MOST_SKILLS, Skill
from minutestream.tools.manifest import Manifest, parameters
from minutestream.tools.tool import Call, Result, Tool, ToolError

DRAFT = "skill."  # and the skill's name

_BRACKETS = re.compile(r" ?\[([^\[\]\n]+)\]")


class Draft(Tool):
    def __init__(self, skill: Skill, own_name: str) -> None:
        self._skill, self._own_name, self.manifest = skill, own_name, _manifest(skill)

    def run(self, call: Call) -> Result:
        """`cited` is the text with its citations, also where the skill hides them."""
        known = {name for tool in self._skill.tools for name in call.arguments[tool]["evidence"]}
        cited = self._written(call).strip()
        evidence = tuple(dict.fromkeys(name for name in _BRACKETS.findall(cited) if name in known))
        bare = _BRACKETS.sub(lambda found: "" if found[1] in known else found[0], cited)
        return Result(self._skill.name, cited if self._skill.shows_citations else bare, {"cited": cited}, (), evidence)

    def _written(self, call: Call) -> str:
        results = {tool: call.arguments[tool] for tool in self._skill.tools}
        if (path := self._skill.template(call.language)) is None:
            return "\n".join(result["text"] or result["summary"] for result in results.values())
        read = {tool: {**result["data"], "lines": result["text"].splitlines()} for tool, result in results.items()}
        try:
            return Template(path, is_built_in=self._skill.is_built_in).filled(
                {"service": None, "at": None, **call.arguments, **read, "user": self._own_name}
            )
        except InputError as error:
            raise ToolError("bad_template", str(error)) from error


def draft_tool(skill: Skill) -> str:
    return f"{DRAFT}{skill.name}"[:64]


@lru_cache(maxsize=2 * MOST_SKILLS)
def _manifest(skill: Skill) -> Manifest:
    taken, given = (
        {tool: {"type": "object"} for tool in skill.tools},
        {name: {"type": "string"} for name in ("service", "at")},
    )
    return Manifest(
        draft_tool(skill), skill.description, parameters(taken, given), reads_only=True, takes_results=skill.tools
    )
