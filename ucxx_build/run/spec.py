"""A job described once, and what a runner must offer to execute that description."""

import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any, Protocol

from ucxx_build.errors import Failure
from ucxx_build.plan.model import Job
from ucxx_build.plan.settings import Mount

Output = Callable[[bytes], None]


@dataclass(frozen=True)
class Host:
    """A machine or engine, and what jobs may use of it."""

    name: str
    cores: int
    memory: int


@dataclass(frozen=True)
class Slot:
    """A job's place on a host."""

    host: Host
    cores: int
    in_background: bool = False  # It can wait: where cores are short, longer chains come first.


class HostLost(Failure):
    """The engine stopped answering. It gets no further job."""


class Cancelled(Exception):
    """The run is ending while this job waits."""


@dataclass(frozen=True, kw_only=True)
class Environment:
    """The image, toolchain or machine that a job runs in."""

    identity: Mapping[str, str]  # Part of the cache key: equal wherever the tools are equal.
    described: Mapping[str, Any]  # For the manifest.
    image: str | None = None  # What --image must be to get exactly this again.


@dataclass(frozen=True, kw_only=True)
class View:
    """How a lane looks from inside a job."""

    root: PurePosixPath
    variables: Mapping[str, str] = field(default_factory=dict)
    conda_root: str | None = None  # Where conda is, if not in /opt/conda.
    gcc_toolset: bool = True  # Whether wheels use gcc-toolset-14 where it is installed.


@dataclass(frozen=True, kw_only=True)
class JobSpec:
    job: Job
    lane: Path  # On this machine: job/ is the private folder, cache/ outlives it.
    command: tuple[str, ...]
    env: Mapping[str, str]
    mounts: tuple[Mount, ...]
    network: str
    memory: int | None
    in_background: bool
    timeout: int


@dataclass(frozen=True, kw_only=True)
class Outcome:
    code: int
    timed_out: bool = False
    out_of_memory: bool = False


class Runner(Protocol):
    name: str

    def hosts(self, job: Job) -> list[Host]:
        """Where the job can run. Raises UsageError if nowhere."""

    def exclusive(self, job: Job) -> frozenset[str]:
        """What the job must have to itself on its host."""

    def environment(self, job: Job, host: Host) -> Environment:
        """The checked environment, made if need be. Raises UsageError if it does not fit."""

    def peek(self, job: Job) -> Environment | None:
        """The environment if it is known without making anything."""

    def enter(self, job: Job, lane: Path) -> View:
        """Clear the lane of what a killed run left running, and install what the job needs."""

    def prepare(self, job: Job) -> None:
        """Do ahead of the run what is slow and shared, so that it can show its progress."""

    def execute(
        self, spec: JobSpec, host: Host, output: Output, cancel: threading.Event
    ) -> Outcome:
        """Run to the end. Nothing of the job is left running afterwards."""

    def interact(self, spec: JobSpec, host: Host) -> int:
        """Run with the caller's terminal."""
