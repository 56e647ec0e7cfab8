"""report.html: what report.json holds, for a browser."""

import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote
from xml.etree.ElementTree import Element

from ucxx_build.report import pages
from ucxx_build.report.pages import tag
from ucxx_build.report.text import duration, ucx_title

# A longer list is folded.
CASES_SHOWN = 5
JOBS_SHOWN = 30
Json = Mapping[str, Any]


def write_report_page(path: Path, report: Json) -> bool:
    """Whether it did. The report's secrets must be masked already."""
    jobs = report["jobs"]
    failed = [job for job in jobs if job["status"] == "failed"]
    failed.sort(key=lambda job: job["excused"])
    headline, state = _headline(jobs)
    body = [
        tag(f"h1.state.{state}", headline),
        _summary(report),
        *(_failure(job, path.parent) for job in failed),
        *_time_line(report, path.parent),
        *_reasons("Reused", [job for job in jobs if job["status"] == "cached"]),
        *_reasons("Not reused", [job for job in jobs if job["status"] != "cached"]),
        *_moves([job for job in jobs if job["moved"] or job["floated"]]),
        *_notes(report),
    ]
    return pages.write(path, f"{headline}: UCXX at {report['commit'][:8]}", "report.css", body)


def _headline(jobs: Sequence[Json]) -> tuple[str, str]:
    """With the class that colours it."""
    failed = [job for job in jobs if job["status"] == "failed"]
    if any(not job["excused"] for job in failed):
        return "Failed", "failed"
    if any(job["status"] == "cancelled" for job in jobs):
        return "Stopped", "excused"
    return ("Passed, with excused failures", "excused") if failed else ("Passed", "passed")


def _summary(report: Json) -> Element:
    subject = f"UCXX {report['version']}" if report["version"] else "UCX"
    given = dict.fromkeys(ucx_title(job["ucx"]) for job in report["jobs"] if job["ucx"])
    sources = ", ".join([f"{subject} at {report['commit'][:8]}", *given])
    counts = Counter(job["status"] for job in report["jobs"])
    statuses = ", ".join(f"{number} {status}" for status, number in sorted(counts.items()))
    parts: list[Element | str] = [f"{sources}. {statuses}."]
    if report["filter"]:
        parts += [" Only the cases that match ", tag("code", report["filter"]), " ran."]
    return tag("p.faint", *parts)


def _failure(job: Json, folder: Path) -> Element:
    diagnosis, verdict = job["diagnosis"], job["verdict"]
    section = tag(f"section.failure.{'excused' if job['excused'] else 'failed'}")
    section.append(tag("h3", verdict["evidence"]["summary"] if verdict else f"{job['id']} failed"))
    cause: list[Element | str] = [tag("b", job["id"]), ": "] if verdict else []
    cause.append(diagnosis["cause"])
    if diagnosis["file"]:
        line = f":{diagnosis['line']}" if diagnosis["line"] else ""
        cause += [" ", tag("code", diagnosis["file"], line)]
    section.append(tag("p", *cause))
    if job["known_failure"]:
        section.append(tag("p", f"Known failure: {job['known_failure']}"))
    if diagnosis["excerpt"]:
        section.append(tag("pre", "\n".join(diagnosis["excerpt"])))
    if cases := job["failed_cases"]:
        listed = tag("ul", *(tag("li", tag("code.case", name)) for name in cases))
        section.append(_folded("Failed cases", listed, CASES_SHOWN))
    log = _link("The whole log", job["log"], folder) if job["log"] else ""
    section.append(tag("p", tag("b", "Next:"), f" {job['next_step']} ", log))
    if job["reproduce"]:
        section.append(tag("pre", job["reproduce_case"] or job["reproduce"]))
    return section


def _time_line(report: Json, folder: Path) -> Iterator[Element]:
    span = max(((job["started"] or 0) + job["seconds"] for job in report["jobs"]), default=0) or 1
    yield tag("h2", "Time line")
    yield tag(
        "p.faint",
        f"{duration(span)} from the first job's start to the last one's end.",
        " The longest chain is in bold.",
    )
    for job in report["jobs"]:
        name = _link(job["id"], job["log"], folder) if job["log"] else job["id"]
        time, track = tag("span.time"), tag("div.track")
        if job["started"] is not None:
            time.text = duration(job["seconds"])
            place = f"margin-left: {job['started'] / span:.2%}; width: {job['seconds'] / span:.2%}"
            track.append(tag("div.bar", style=place))
        longest = ".longest" if job["id"] in report["longest_chain"] else ""
        yield tag(
            f"div.job.{job['status']}{longest}",
            tag("span.name", name, " (partial)" if job["partial"] else ""),
            tag("span.state", job["status"]),
            time,
            track,
        )


def _reasons(title: str, jobs: Sequence[Json]) -> Iterator[Element]:
    table = tag("table.list")
    for job in jobs:
        reason = job["reason"]
        if job["tests"]:
            reason += "; {passed} passed, {failed} failed, {skipped} skipped".format(**job["tests"])
        warnings = [tag("div.state.excused", warning) for warning in job["warnings"]]
        table.append(tag("tr", tag("td", job["id"]), tag("td", reason, *warnings)))
    if jobs:
        yield tag("h2", f"{title}, and why")
        yield _folded("Jobs", table, JOBS_SHOWN)


def _moves(jobs: Sequence[Json]) -> Iterator[Element]:
    if jobs:
        yield tag("h2", "What moved")
    for job in jobs:
        since = "since its last green run" if job["moved"] else "from its pins"
        yield tag("p", tag("b", job["id"]), f", {since}:")
        listed = tag("ul")
        for move in job["moved"] or job["floated"]:
            text = f"{move['name']} {move['before'] or 'absent'} → {move['after'] or 'absent'}"
            listed.append(tag("li", tag("code", text)))
        yield listed


def _notes(report: Json) -> Iterator[Element]:
    left_out = [f"Left out {one['id']}: {one['reason']}" for one in report["left_out"]]
    if notes := [*report["notes"], *left_out]:
        yield tag("h2", "Notes")
        yield tag("ul", *(tag("li", note) for note in notes))


def _folded(title: str, items: Element, most_shown: int) -> Element:
    details = tag("details", tag("summary", f"{title}: {len(items)}"), items)
    if len(items) <= most_shown:
        details.set("open", "")
    return details


def _link(text: str, target: str, folder: Path) -> Element:
    return tag("a", text, href="./" + quote(os.fsencode(os.path.relpath(target, folder))))
