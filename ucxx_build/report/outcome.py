"""How a run begins and ends on the screen, and the files that record it."""

import contextlib
import os
import re
import stat
import textwrap
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from ucxx_build.base import console, files, layout
from ucxx_build.base.ci import Service, current_service
from ucxx_build.base.console import inform, paint, say, tell
from ucxx_build.base.errors import first_few, writing_to
from ucxx_build.base.masking import mask_all
from ucxx_build.cache.forecast import Decision
from ucxx_build.plan.model import Plan
from ucxx_build.report import documents, failures, install, junit, pages
from ucxx_build.report.report_page import write_report_page
from ucxx_build.report.text import STATUS_COLOURS, printable, ucx_title
from ucxx_build.report.watch import Step
from ucxx_build.run.places import Places, is_our_junit, short
from ucxx_build.run.results import Result
from ucxx_build.settings.declared import Settings

SLOW_SECONDS = {"step": 10, "test": 1}
SANITIZER_RUNTIMES = {"address": "libasan.so", "thread": "libtsan.so"}
PACKAGE_WORDS = {"pip": "wheels", "conda": "conda packages"}


def announce(plan: Plan, runner: str, why: str) -> None:
    checkout = plan.checkout
    if checkout.version:  # The task ucx needs no UCXX.
        edits = ", with uncommitted edits" if checkout.edited else ""
        inform(
            f"Version {checkout.version} at {checkout.commit[:8]}{edits}, RAPIDS {checkout.rapids}."
        )
    if ucx := plan.ucx_checkout:
        inform(f"UCX at {ucx.commit[:8]}{', with uncommitted edits' if ucx.edited else ''}.")
    inform(f"Runner: {runner} ({why}).")
    for note in plan.notes:
        tell(note)
    for name, reason in plan.left_out.items():
        inform(f"Left out {name}: {reason}")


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


@contextlib.contextmanager
def without_earlier_records(plan: Plan, settings: Settings, places: Places) -> Iterator[None]:
    """An earlier run's report and JUnit file must not pass for those of a run that was killed."""
    tests = places.junit(plan, settings)
    modes = {}
    for path in (places.report, tests if tests and is_our_junit(tests) else None):
        if path and path.is_file():
            modes[path] = stat.S_IMODE(path.stat().st_mode)
            path.resolve().unlink()  # A link stays, to be written through.
    scripts = filter(install.is_our_script, map(places.install_script, PACKAGE_WORDS))
    for path in (*scripts, *filter(pages.is_ours, [places.page])):
        path.resolve().unlink()
    yield
    for path, mode in modes.items():
        path.chmod(mode)


def conclude(
    plan: Plan,
    settings: Settings,
    runner: str,
    results: Sequence[Result],
    steps: Mapping[str, Sequence[Step]],
    places: Places,
) -> None:
    """The screen first: it must tell of a full disk that the files cannot be written to."""
    service = current_service()
    installations = install.installations(plan, places, results)
    if not settings.quiet:
        say("\n" + _closing_table(results, steps))
    for result in results:
        for warning in _warnings(result):
            console.warn(f"{result.job.id}: {warning}")
    for group in failures.by_error(results):
        say("\n" + failures.explain(group, console.width()), 2)
    if not (settings.quiet or service) and all(result.ok or result.excused for result in results):
        _offer_installations(plan, settings, results, installations, places)
    if service:
        _tell_service(service, plan, results, places.logs)
    document = documents.report_document(plan, runner, results, steps, settings.filter)
    document["install"] = [
        {
            "slice": one.slice.name,
            "tool": one.tool,
            "command": install.command(plan, settings, one),
        }
        for one in installations
    ]
    if settings.json:
        console.emit_json(document)
    masked = mask_all(document)
    if places.report:
        with writing_to(places.report):
            files.write_json(places.report, masked)
    if path := places.junit(plan, settings):
        with writing_to(path):
            files.write_atomic(path, junit.junit_xml(results, plan.left_out))
    has_page = write_report_page(places.page, masked)
    if any(result.job.options.filter for result in results):
        tell(f"\nOnly the cases that match --filter {settings.filter} ran.")
    for result in results:
        _point_at_pages(result)
    counts = Counter(result.status for result in results)
    where = f" Report: {short(places.report)}" if places.report else ""
    if has_page and places.report:
        where += f", and {places.page.name} beside it"
    tell("\n" + ", ".join(f"{number} {status}" for status, number in counts.items()) + f".{where}")


def _closing_table(results: Sequence[Result], steps: Mapping[str, Sequence[Step]]) -> str:
    """Files go under their job: beside it, their long names would wrap on any terminal."""
    width = console.width()
    rows = [["job", "status", "time", "compiler hits", "why"]]
    for result in results:
        status = paint(_status(result), STATUS_COLOURS[result.status])
        seconds = f"{result.seconds:.1f} s" if result.log else ""
        hits = "{}/{}".format(*result.compiles) if result.compiles else ""
        rows.append([result.job.id, status, seconds, hits, result.reason])
    if not any(result.compiles for result in results):
        rows = [[*row[:3], row[4]] for row in rows]
    header, *lines = layout.table_rows(rows, width)
    shown = [paint(header, "bold")]
    for result, line in zip(results, lines, strict=True):
        details = [*_products(result), *_slowest(result, steps.get(result.job.id, ()))]
        shown += [line, *(paint(layout.shortened(f"  {d}", width), "dim") for d in details if d)]
    return "\n".join(shown)


def _point_at_pages(result: Result) -> None:
    """Of the documentation, or of any other folder that has a start page."""
    starts = [file.path for file in result.files if file.path.name == "index.html"]
    if starts:
        top = min(starts, key=lambda path: len(path.parts))
        tell(f"\nThe pages of {result.job.id} start at {short(top)}")


def _slowest(result: Result, steps: Sequence[Step]) -> list[str]:
    """Only the top of what report.json has, and only where it is worth a line."""
    longest = sorted(steps, key=lambda step: -step.seconds)[:1]
    timed = [("step", step.title, step.seconds) for step in longest]
    timed += [("test", name, seconds) for name, seconds in junit.slowest(result.suites, 3)]
    return [
        f"slow {what}, {seconds:.1f} s: {printable(name)}"
        for what, name, seconds in timed
        if seconds >= SLOW_SECONDS[what]
    ]


def _offer_installations(
    plan: Plan,
    settings: Settings,
    results: Sequence[Result],
    installations: Sequence[install.PackageSet],
    places: Places,
) -> None:
    if not installations or all(job.phase.is_test for job in plan.jobs if job.asked_for):
        return
    first: dict[str, install.PackageSet] = {}
    for one in installations:
        first.setdefault(one.tool, one)
    for one in first.values():
        tell(f"\nTo install these {PACKAGE_WORDS[one.tool]} ({one.slice.name}):")
        command = install.offer(plan, settings, one, places.install_script(one.tool))
        say(layout.command(command, console.width(), lead="  "))
    if len(installations) > len(first):
        tell("The report has the commands for the other slices.")
    if any(result.ucx for result in results):
        tell("They were built against your UCX, but these commands install the released one.")
    if settings.build_type or settings.sanitize:
        tell("They were compiled with your --build-type or --sanitize, and are not for release.")
    if runtime := SANITIZER_RUNTIMES.get(settings.sanitize or ""):
        tell(f"Python can import them only with LD_PRELOAD={runtime}.")


def _status(result: Result) -> str:
    if result.ok and result.job.is_partial:
        return f"{result.status} (partial)"
    if result.flaky:
        return f"{result.status} (flaky)"
    if result.verdict:
        return f"failed ({result.verdict.kind})"
    return "failed (known)" if result.is_known else result.status


def _products(result: Result) -> list[str]:
    if not result.job.phase.is_test:
        names = [file.path.name for file in result.files]
        return [f"{len(names)} files"] if result.job.phase.output == "folder" and names else names
    counts = junit.count(result.suites)
    parts = [f"{number} {outcome}" for outcome, number in counts.items() if number]
    if for_gpu := junit.count_skipped_for_gpu(result.suites):
        parts[-1] += f" ({for_gpu} for want of a GPU)"
    if result.ucx:
        parts.append(ucx_title(result.ucx))
    others = {ucx_title(ucx) for ucx in result.built_with.values()} - {ucx_title(result.ucx)}
    return [", ".join(parts), *(f"on packages built with {title}" for title in sorted(others))]


def _warnings(result: Result) -> list[str]:
    warnings = list(result.warnings)
    if floated := [str(move) for move in result.floated]:
        warnings.append(
            f"the checkout needs other packages than the pins: {first_few(floated, 8)}."
        )
    if result.flaky:
        warnings.append(f"flaky: it needed {result.attempts} attempts.")
    if result.ok and result.job.known_failure:
        warnings.append(
            f"it is listed as a known failure ({result.job.known_failure}), but now passes."
            " Take it out of known_failures."
        )
    return warnings


def _tell_service(service: Service, plan: Plan, results: Sequence[Result], logs: Path) -> None:
    import html

    def text(value: str) -> str:
        return re.sub(r"[\\`*_|\[\]]", r"\\\g<0>", html.escape(value, quote=False))

    opening = []
    for result in results:
        if result.verdict:
            opening += [f"**{text(result.verdict.sentence)}**", ""]
    table = ["| Job | Status | Time | Files |", "|---|---|---|---|"]
    details = []
    for result in results:
        products = "<br>".join(map(text, _products(result)))
        status = _status(result)
        table.append(f"| {text(result.job.id)} | {status} | {result.seconds:.0f} s | {products} |")
        for warning in _warnings(result):
            service.annotate("warning", f"{result.job.id}: {warning}", None, None)
    for group in failures.by_error(results):
        diagnosis = group[0].diagnosis
        assert diagnosis
        level = "warning" if group[0].excused else "error"
        service.annotate(level, failures.annotation(group), diagnosis.file, diagnosis.line)
        details += ["", textwrap.indent(failures.explain(group, None), "    ")]
    table += [f"| {text(name)} | left out | | {text(why)} |" for name, why in plan.left_out.items()]
    with contextlib.suppress(OSError):  # The summary is a courtesy, and must not turn a run red.
        service.summarise(os.linesep.join([*opening, *table, *details, ""]), logs)
