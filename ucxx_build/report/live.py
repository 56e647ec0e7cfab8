"""The live table on a terminal: state, time, compiler progress and the last line of each job."""

import contextlib
import re
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from rich.live import Live
from rich.table import Table
from rich.text import Text

from ucxx_build.base import console
from ucxx_build.plan.model import Job
from ucxx_build.report.display import Display
from ucxx_build.report.outcome import COLOURS
from ucxx_build.run.results import Result

_PROGRESS = re.compile(rb"\[ *(\d{1,6}/\d{1,6}|\d{1,3}%)\]")
_NOT_TEXT = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]|[\x00-\x1f\x7f-\x9f│]")
TAIL = 8192


@dataclass
class _Row:
    state: str = "waiting"
    since: float | None = None
    seconds: float | None = None
    progress: str = ""
    line: str = ""


class LiveTable(Display):
    def __init__(self, jobs: Sequence[Job]) -> None:
        super().__init__(labelled=False)
        self.rows = {job.id: _Row() for job in jobs}
        self._undo = contextlib.ExitStack()

    def __enter__(self) -> Self:
        self.console = self._undo.enter_context(console.live_console())
        live = Live(console=self.console, get_renderable=self._table, transient=True)
        self._undo.enter_context(live)
        return self

    def __exit__(self, *_: object) -> None:
        with contextlib.suppress(OSError):  # After SIGHUP there is no terminal to restore.
            self._undo.close()

    def started(self, job: Job, reason: str) -> None:
        self.rows[job.id] = _Row(state="running", since=time.monotonic(), line=reason)

    def output(self, job: Job, lines: bytes) -> None:
        row, tail = self.rows[job.id], lines[-TAIL:]
        if found := _PROGRESS.findall(tail):
            row.progress = found[-1].decode()
        last = tail.rstrip().splitlines()[-1:] or [b""]
        row.line = _NOT_TEXT.sub(" ", last[0][-400:].decode(errors="replace")).strip() or row.line

    def finished(self, result: Result) -> None:
        line = result.diagnosis.cause.splitlines()[0] if result.diagnosis else result.reason
        self.rows[result.job.id] = _Row(result.status, seconds=result.seconds, line=line)

    def _table(self) -> Table:
        table = Table(box=None, expand=True, pad_edge=False, header_style="bold")
        for title in ("job", "state", "time", "compiled"):
            table.add_column(title, no_wrap=True)
        table.add_column("last line", no_wrap=True, overflow="ellipsis", ratio=1)
        rows = list(self.rows.items())
        room = max(1, self.console.height - 3)
        if len(rows) > room:
            rows.sort(key=lambda item: ("running", "failed", item[1].state).index(item[1].state))
            table.caption = f"and {len(rows) - room} more"
        for job, row in rows[:room]:
            seconds = time.monotonic() - row.since if row.since else row.seconds
            table.add_row(
                Text(job),
                Text(row.state, style=COLOURS.get(row.state, "cyan" if row.since else "dim")),
                f"{seconds:.0f} s" if seconds else "",
                row.progress,
                Text(row.line, style="dim"),
            )
        return table
