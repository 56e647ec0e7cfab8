"""How `bisect` ends, on the screen and as JSON. docs/bisect.md explains each key."""

import dataclasses
from collections.abc import Sequence

from ucxx_build.base import console
from ucxx_build.base.console import paint, say
from ucxx_build.report.failures import explain
from ucxx_build.run.verdict import BisectStep
from ucxx_build.source.history import History

SCHEMA = 1
COLOURS = {"good": "green", "bad": "red", "skip": "yellow", "stop": "red"}
LISTED = 20


def verdict_of(step: BisectStep) -> str:
    return paint(step.verdict, COLOURS[step.verdict])


def conclude(
    history: History,
    project: str,
    steps: Sequence[BisectStep],
    problem: str | None,
    *,
    as_json: bool,
) -> BisectStep | None:
    """`problem` is what cut the search short. Returns the step of the first bad commit."""
    ends_hold = [step.verdict for step in steps[:2]] == ["bad", "good"]
    candidates = history.candidates() if ends_hold else []
    earliest = next((step for step in steps if step.commit in candidates[:1]), None)
    first_bad = earliest if len(candidates) == 1 and not problem else None
    failure = earliest.failure if earliest else None
    if steps:
        rows = [
            [s.commit[:8], verdict_of(s), f"{s.seconds:.0f} s", s.reason.splitlines()[0]]
            for s in steps
        ]
        say("\n" + console.table([["commit", "verdict", "time", "why"], *rows]) + "\n")
    if first_bad:
        say(paint(f"The first bad commit of {project} is {first_bad.commit}", "bold"))
        say(f"    {first_bad.subject} ({history.author(first_bad.commit)})")
    elif candidates and problem:
        good = [step.commit for step in steps if step.verdict == "good"][-1]
        say(f"To go on from here: --good {good[:12]} --bad {candidates[0][:12]}")
    elif candidates:
        say(f"Skipped commits hide the first bad one. It is one of these {len(candidates)}:")
        for commit in candidates[:LISTED]:
            say(f"    {commit[:12]} {history.subject(commit)}")
        if len(candidates) > LISTED:
            say(f"    ... and {len(candidates) - LISTED} more, which --json lists.")
    if earliest and failure and not problem:
        if earliest.reason != steps[0].reason:
            console.warn(f"this may be another fault than at --bad, where {steps[0].reason}.")
        say(f"\nAt {earliest.commit[:8]}, {explain([failure], console.width())}")
    if as_json:
        diagnosis = failure.diagnosis if failure else None
        console.emit_json(
            {
                "schema": SCHEMA,
                "first_bad": first_bad.commit if first_bad else None,
                "subject": first_bad.subject if first_bad else None,
                "candidates": candidates,
                "project": project,
                "source": history.source,
                "good": history.good,
                "bad": history.bad,
                "job": failure.job.id if failure else None,
                "diagnosis": dataclasses.asdict(diagnosis) if diagnosis else None,
                "reproduce": failure.reproduce if failure else None,
                "error": problem,
                "steps": [_step(step) for step in steps],
            }
        )
    return first_bad


def _step(step: BisectStep) -> dict[str, object]:
    return {
        "commit": step.commit,
        "verdict": step.verdict,
        "reason": step.reason,
        "seconds": round(step.seconds, 3),
        "logs": str(step.logs) if step.logs else None,
        "jobs": {result.job.id: result.status for result in step.results},
    }
