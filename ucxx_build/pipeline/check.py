"""What Azure would refuse, and its schema does not notice."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from ucxx_build.pipeline.text import Node

NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]{0,99}")
RESOURCE = re.compile(r"[A-Za-z0-9_-]+")
_IN_CONDITION = re.compile(r"\b(?:dependencies|stageDependencies\.(\w+))\.(\w+)\.result")


def problems_in(stages: Sequence[Node], outside: Sequence[str] = ()) -> list[str]:
    """`outside` names the stages of the including pipeline that these may wait for."""
    problems = list(_names("stage", [*outside, *(stage["stage"] for stage in stages)]))
    # For each stage and each job, the jobs that have ended by then, as (stage, job).
    after: dict[str, set[tuple[str, str]]] = {name: set() for name in outside}
    publishers: dict[str, tuple[str, str]] = {}
    for stage in stages:
        name, waits = stage["stage"], stage["dependsOn"]
        problems += _dangling(name, waits, after)
        before = set[tuple[str, str]]().union(*(after.get(other, ()) for other in waits))
        problems += _names("job", (job["job"] for job in stage["jobs"]))
        seen: set[str] = set()
        for job in stage["jobs"]:
            needs = job.get("dependsOn", [])
            problems += _dangling(job["job"], needs, seen)
            problems += _job(name, job, before | {(name, need) for need in needs}, publishers)
            seen.add(job["job"])
        after[name] = {(name, job) for job in seen}
    return problems


def _names(kind: str, names: Iterable[str]) -> Iterator[str]:
    names = list(names)
    for name in names:
        if not NAME.fullmatch(name):
            yield f"{name!r} cannot name a {kind}. Use letters, digits and _, with no digit first."
    for name, count in Counter(name.lower() for name in names).items():
        if count > 1:
            yield f"The {kind} {name} is named {count} times. Azure ignores letter case."


def _dangling(name: str, needs: Iterable[str], earlier: Iterable[str]) -> Iterator[str]:
    """Whatever is needed must come earlier, which also rules out cycles."""
    for need in needs:
        if need not in earlier:
            yield f"{name} depends on {need}, which does not come before it."


def _job(
    stage: str, job: Node, ended: set[tuple[str, str]], publishers: dict[str, tuple[str, str]]
) -> Iterator[str]:
    name = job["job"]
    for other_stage, other in _IN_CONDITION.findall(job.get("condition", "")):
        if (other_stage or stage, other) not in ended:
            yield f"The condition of {name} reads {other}, which it does not wait for."
    for step in job["steps"]:
        inputs = {key.lower(): value for key, value in step.get("inputs", {}).items()}
        task, artifact = step.get("task", ""), inputs.get("artifactname", "")
        if "checkout" in step and not RESOURCE.fullmatch(step["checkout"]):
            yield f"{step['checkout']!r} cannot name a repository. Use letters, digits, - and _."
        elif task.startswith("Download") and publishers.get(artifact) not in ended:
            yield f"{name} fetches {artifact}, which no job that it waits for publishes."
        elif task.startswith("Publish") and artifact:
            if artifact in publishers:
                yield f"{name} and {publishers[artifact][1]} both publish {artifact}."
            publishers[artifact] = (stage, name)
