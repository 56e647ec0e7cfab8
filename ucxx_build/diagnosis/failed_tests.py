"""The tests that a log shows as failed, for a job that was stopped before it could sum them up."""

import re
from typing import BinaryIO

from ucxx_build.diagnosis.scan import blocks_to_scan, plain_text

_PYTEST_ID = r"[^\s:]{1,300}\.py::[^\s\[]{1,300}(?:\[.{0,300}?\](?=\s|$))?"
_GTEST = re.compile(r"\[  FAILED  \] ([^\s,]{1,300}\.[^\s,]{1,300})")
# pytest's summary, and pytest-xdist, put the verdict first.
_VERDICT_FIRST = re.compile(rf"^(?:\[gw\d+\] (?:\[ *\d+%\] )?)?(?:FAILED|ERROR) ({_PYTEST_ID})")
# With -v the verdict follows the name, and with -s the test's output comes between them.
_STARTED = re.compile(_PYTEST_ID)
_VERDICT = re.compile(r"(?:^| )(PASSED|FAILED|ERROR|SKIPPED|XFAIL|XPASS)(?: +\[ *\d+%\])? *$")
# Without -v there is only a letter for each test of a file.
_LETTERS = re.compile(r"(\S{1,300}\.py) [.sxX]*[FE][.sxXFE]*(?: +\[ *\d+%\])?$")


def failed_tests(log: BinaryIO, size: int) -> list[str]:
    """Their names, each once, in the order of the log."""
    failed: dict[str, None] = {}
    running = None
    scanned_to = 0
    for start, block in blocks_to_scan(log, size):
        if start != scanned_to:
            running = None
        scanned_to = start + len(block)
        for line in plain_text(block).split("\n"):
            if match := _GTEST.search(line) or _VERDICT_FIRST.match(line):
                failed[match[1]] = None
                running = None
            elif ".py " in line and (match := _LETTERS.match(line)):
                failed[f"a test in {match[1]}"] = None
            elif ".py::" in line and (match := _STARTED.match(line)):
                running = match[0]
            if running and (verdict := _VERDICT.search(line[-40:])):
                if verdict[1] in ("FAILED", "ERROR"):
                    failed[running] = None
                running = None
    return list(failed)
