"""The test cases in the JUnit files that a job's gtest and pytest runs wrote."""

import contextlib
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

_GTEST_LINE = re.compile(r"\[ +(RUN|OK|FAILED|SKIPPED) +\] (?:\x1b\[m)?([\w./]+)")


@dataclass(frozen=True)
class ReportedCase:
    name: str  # As --filter takes it.
    outcome: Literal["passed", "failed", "skipped"]


def cases_in(reports: Iterable[bytes]) -> Iterator[ReportedCase]:
    from xml.etree import ElementTree

    for report in reports:
        try:
            root = ElementTree.fromstring(report)
        except (ElementTree.ParseError, ValueError, LookupError):
            continue  # A test that crashed leaves half a file.
        for case in root.iter("testcase"):
            if case.find("failure") is not None or case.find("error") is not None:
                yield ReportedCase(_name(case), "failed")
            elif case.find("skipped[@message='collection skipped']") is not None:
                continue  # A whole file, which pytest lists whatever the filter.
            elif case.find("skipped") is not None or case.get("status") == "notrun":
                yield ReportedCase(_name(case), "skipped")
            else:
                yield ReportedCase(_name(case), "passed")


def failed_cases(reports: Iterable[bytes]) -> tuple[list[str], list[str]]:
    """The cases whose last run failed, and those that failed but passed when run again."""
    passed_since: dict[str, bool] = {}
    for case in cases_in(reports):
        if case.outcome == "failed" or (case.outcome == "passed" and case.name in passed_since):
            passed_since[case.name] = case.outcome == "passed"
    return (
        [name for name, passed in passed_since.items() if not passed],
        [name for name, passed in passed_since.items() if passed],
    )


def first_failed_case(reports: Iterable[bytes], log: Path) -> str | None:
    """A gtest program that crashes or hangs writes no report, but its log has an unended case."""
    if failed := failed_cases(reports)[0]:
        return failed[0]
    running = None
    with contextlib.suppress(OSError), log.open(errors="replace") as lines:
        for line in lines:
            if found := _GTEST_LINE.search(line):
                running = found[2] if found[1] == "RUN" else None
    return running


def _name(case: "Element") -> str:
    pytest_id = case.find("properties/property[@name='id']")  # From shims/pytest.
    if pytest_id is not None:
        return pytest_id.get("value", "")
    if case.get("classname") == "":  # A file that pytest could not import, named as a module.
        return case.get("name", "").replace(".", "/") + ".py"
    return ".".join(filter(None, (case.get("classname"), case.get("name"))))
