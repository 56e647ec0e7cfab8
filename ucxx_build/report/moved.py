"""The lines of a failure that say what moved upstream."""

from collections.abc import Sequence

from ucxx_build.run.resolved import Move

SHOWN = 15


def moved_lines(moved: Sequence[Move] | None) -> list[str]:
    if moved is None:
        return []
    if not moved:
        return ["No package that it resolved differs from its last green run."]
    lines = ["Since its last green run:", *(f"    {move}" for move in moved[:SHOWN])]
    if len(moved) > SHOWN:
        lines.append(f"    ... and {len(moved) - SHOWN} more, which the JSON report lists.")
    return lines
