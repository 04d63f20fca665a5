"""How a site's LSF counts memory, under `v2.slipway`."""

from dataclasses import dataclass

UNITS = ("KB", "MB", "GB", "TB")


@dataclass(frozen=True, slots=True)
class LsfSettings:
    memory_unit: str = "MB"  # of a bare number: LSF_UNIT_FOR_LIMITS in lsf.conf
    memory_per_core: bool = False  # RESOURCE_RESERVE_PER_TASK in lsb.params

    @property
    def unit_letter(self) -> str | None:
        """None where `memory_unit` is no unit."""
        letter = self.memory_unit.upper().removesuffix("B")
        return letter.lower() if f"{letter}B" in UNITS else None
