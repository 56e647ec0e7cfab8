"""The local runner: the locked toolchain, on this machine."""

import os
import shutil
from pathlib import Path

from ucxx_build.base.errors import UsageError
from ucxx_build.plan.model import Job
from ucxx_build.run.runners.host import HostRunner
from ucxx_build.run.runners.interface import Host
from ucxx_build.spec.environment import Environment, JobPaths

SYSTEM_PATH = ("/usr/local/bin", "/usr/bin", "/bin")


class LocalRunner(HostRunner):
    name = "local"

    def hosts(self, job: Job) -> list[Host]:
        hosts = super().hosts(job)
        self.environment(job, self.host)  # Raises where no lock serves the slice.
        return hosts

    def environment(self, job: Job, host: Host) -> Environment:
        from ucxx_build.toolchain import local

        identity = {"toolchain": local.identity(_python(job), job.slice.arch)}
        if _python(job) and shutil.which("nvcc"):
            identity["nvcc"] = self._probe().get("nvcc", "")
        return Environment(identity=identity, described=identity)

    def peek(self, job: Job) -> Environment | None:
        try:
            return self.environment(job, self.host)
        except UsageError:
            return None

    def prepare(self, job: Job) -> None:
        from ucxx_build.toolchain import local

        local.ensure(self.settings, _python(job))

    def enter(self, job: Job, lane: Path) -> JobPaths:
        from ucxx_build.toolchain import local

        tools = local.ensure(self.settings, _python(job))
        self.read_only = self.read_only | set(tools.roots)
        # CUDA cannot be locked: it is the machine's, wherever that keeps it.
        cuda = (os.path.dirname(p) for p in map(shutil.which, ("nvcc", "nvidia-smi")) if p)
        variables = {"PATH": ":".join(dict.fromkeys([*map(str, tools.path), *cuda, *SYSTEM_PATH]))}
        if _python(job):
            variables |= {"CC": str(tools.cc), "CXX": str(tools.cxx)}
        return JobPaths(
            root=self._clear(lane),
            variables=variables,
            conda_root=str(tools.conda_root),
            gcc_toolset=False,
        )


def _python(job: Job) -> str | None:
    return job.slice.py if job.phase.image == "wheel" else None
