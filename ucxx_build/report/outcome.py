"""How a run begins and ends on the screen, and the files that record it."""

import contextlib
import html
import os
import re
import textwrap
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ucxx_build.base import console, files
from ucxx_build.base.ci import Service, current_service
from ucxx_build.base.console import paint, say
from ucxx_build.base.masking import mask_all
from ucxx_build.cache.forecast import Decision
from ucxx_build.plan.model import Plan
from ucxx_build.report import documents, junit
from ucxx_build.run.results import Result
from ucxx_build.settings.declared import OutputSettings

COLOURS = {
    "built": "green",
    "cached": "green",
    "passed": "green",
    "failed": "red",
    "blocked": "yellow",
    "cancelled": "yellow",
}


def announce(plan: Plan, runner: str, why: str) -> None:
    checkout = plan.checkout
    if checkout.version:  # The task ucx needs no UCXX.
        say(f"Version {checkout.version} at {checkout.commit[:8]}, RAPIDS {checkout.rapids}.")
    if ucx := plan.ucx_checkout:
        say(f"UCX at {ucx.commit[:8]}{', with uncommitted edits' if ucx.edited else ''}.")
    say(f"Runner: {runner} ({why}).")
    for note in plan.notes:
        say(note)
    for name, reason in plan.left_out.items():
        say(f"Left out {name}: {reason}")


def draw_plan(plan: Plan, decisions: Mapping[str, Decision]) -> None:
    """Each job under the last one it needs, with any others named beside it."""
    under: dict[str | None, list[str]] = {}
    for job in plan.jobs:
        under.setdefault(job.needs[-1] if job.needs else None, []).append(job.id)
    jobs = {job.id: job for job in plan.jobs}
    rows = []

    def add(parent: str | None, indent: str) -> None:
        names = under.get(parent, [])
        for name in names:
            job, decision, last = jobs[name], decisions[name], name == names[-1]
            branch, below = (("└─ ", "   ") if last else ("├─ ", "│  ")) if parent else ("", "")
            also = [*job.needs[:-1], *(f"the supplied {one.phase}" for one in job.supplied)]
            reason = decision.reason + (f"; needs {', '.join(also)}" if also else "")
            action = paint("cached", "green") if decision.hit else paint("run", "cyan")
            rows.append(
                [indent + branch + name, job.slice.cuda + " gpu" * job.slice.gpu, action, reason]
            )
            add(name, indent + below)

    add(None, "")
    say("\n" + console.table([["job", "CUDA", "action", "why"], *rows]))
    cached = sum(decision.hit is not None for decision in decisions.values())
    say(f"\n{len(rows) - cached} to run, {cached} cached.")


def conclude(
    plan: Plan,
    settings: OutputSettings,
    runner: str,
    results: Sequence[Result],
    report: Path | None,
    logs: Path,
) -> None:
    """The screen first: it must tell of a full disk that the files cannot be written to."""
    say("\n" + _closing_table(results))
    for result in results:
        for warning in _warnings(result):
            console.warn(f"{result.job.id}: {warning}")
        if result.diagnosis:
            say("\n" + explain(result), 2)
    counts = Counter(result.status for result in results)
    where = f" Report: {_short(report)}" if report else ""
    say("\n" + ", ".join(f"{number} {status}" for status, number in counts.items()) + f".{where}")

    if service := current_service():
        _tell_service(service, plan, results, logs)
    document = documents.report_document(plan, runner, results)
    if settings.json:
        console.emit_json(document)
    if report:
        files.write_json(report, mask_all(document))
    tested = any(result.job.phase.is_test for result in results)
    beside = (report.parent if report else logs) / "junit.xml" if tested else None
    if path := settings.junit or beside:
        files.write_atomic(path, junit.junit_xml(results, plan.left_out))


def _closing_table(results: Sequence[Result]) -> str:
    """Files go under their job: beside it, their long names would wrap on any terminal."""
    rows = [["job", "status", "time", "hits", "why"]]
    for result in results:
        status = paint(_status(result), COLOURS[result.status])
        seconds = f"{result.seconds:.1f} s" if result.log else ""
        hits = "{}/{}".format(*result.compiles) if result.compiles else ""
        rows.append([result.job.id, status, seconds, hits, result.reason])
    header, *lines = console.table(rows).split("\n")
    shown = [paint(header, "bold")]
    for result, line in zip(results, lines, strict=True):
        shown += [line, *(paint(f"  {name}", "dim") for name in _products(result) if name)]
    return "\n".join(shown)


def explain(result: Result) -> str:
    diagnosis = result.diagnosis
    assert diagnosis
    place = (
        f" at {diagnosis.file}" + f":{diagnosis.line}" * bool(diagnosis.line)
        if diagnosis.file
        else ""
    )
    lines = [paint(f"{result.job.id} failed ({diagnosis.kind}){place}", "red"), diagnosis.cause]
    if diagnosis.excerpt:
        lines += ["", textwrap.indent("\n".join(diagnosis.excerpt), "    "), ""]
    details = {
        "Known failure": result.job.known_failure,
        "Next": diagnosis.next_step,
        "Log": result.log,
        "Reproduce with": result.reproduce,
    }
    return "\n".join([*lines, *(f"{label}: {text}" for label, text in details.items() if text)])


def _short(path: Path) -> Path:
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def _status(result: Result) -> str:
    if result.flaky:
        return f"{result.status} (flaky)"
    return "failed (known)" if result.excused and result.status == "failed" else result.status


def _products(result: Result) -> list[str]:
    if not result.job.phase.is_test:
        names = [file.path.name for file in result.files]
        return [f"{len(names)} files"] if result.job.phase.output == "folder" and names else names
    counts = junit.count(result.suites)
    parts = [f"{number} {outcome}" for outcome, number in counts.items() if number]
    if result.ucx_version:
        parts.append(_ucx_title(result.ucx))
    others = {_ucx_title(ucx) for ucx in result.built_with.values()} - {_ucx_title(result.ucx)}
    return [", ".join(parts), *(f"on packages built with {title}" for title in sorted(others))]


def _ucx_title(ucx: Mapping[str, Any] | None) -> str:
    if ucx is None:
        return "the released UCX"
    commit = f" at {ucx['commit'][:8]}" if ucx.get("commit") else ""
    return f"UCX {ucx.get('version')}{commit}{' with edits' if ucx.get('edited') else ''}"


def _warnings(result: Result) -> list[str]:
    warnings = list(result.warnings)
    if result.flaky:
        warnings.append(f"flaky: it needed {result.attempts} attempts.")
    if result.ok and result.job.known_failure:
        warnings.append(
            f"it is listed as a known failure ({result.job.known_failure}), but now passes."
            " Take it out of known_failures."
        )
    return warnings


def _tell_service(service: Service, plan: Plan, results: Sequence[Result], logs: Path) -> None:
    def text(value: str) -> str:
        return re.sub(r"[\\`*_|\[\]]", r"\\\g<0>", html.escape(value, quote=False))

    table = ["| Job | Status | Time | Files |", "|---|---|---|---|"]
    details = []
    for result in results:
        products = "<br>".join(map(text, _products(result)))
        table.append(
            f"| {text(result.job.id)} | {_status(result)} | {result.seconds:.0f} s | {products} |"
        )
        for warning in _warnings(result):
            service.annotate("warning", f"{result.job.id}: {warning}", None, None)
        if diagnosis := result.diagnosis:
            message = f"{result.job.id}: {diagnosis.cause} {diagnosis.next_step}"
            level = "warning" if result.excused else "error"
            service.annotate(level, message, diagnosis.file, diagnosis.line)
            details += ["", textwrap.indent(explain(result), "    ")]
    table += [f"| {text(name)} | left out | | {text(why)} |" for name, why in plan.left_out.items()]
    with contextlib.suppress(OSError):  # The summary is a courtesy, and must not turn a run red.
        service.summarise(os.linesep.join([*table, *details, ""]), logs)
