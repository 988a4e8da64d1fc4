"""How many tokens a package may hold."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Budget:
    window: int = 8192
    output_reserve: int = 800
    fixed_reserve: int = 128  # for what the server's chat template adds
    safety_margin: int = 256
    system: int = 0
    tool_schemas: int = 0

    @property
    def tokens(self) -> int:
        """For the goal and all that is selected. It can be negative."""
        reserved = self.output_reserve + self.fixed_reserve + self.safety_margin
        return self.window - reserved - self.system - self.tool_schemas

    def __str__(self) -> str:
        return (
            f"window {self.window} − output {self.output_reserve} − fixed {self.fixed_reserve} − margin "
            f"{self.safety_margin} − system {self.system} − tool schemas {self.tool_schemas} = {self.tokens}"
        )
