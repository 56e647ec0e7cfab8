"""The two runners without Docker: the tools on PATH, and the locked toolchain."""

import contextlib
import functools
import os
import shutil
import signal
import site
import subprocess
import sys
import threading
from collections.abc import Mapping
from pathlib import Path, PurePosixPath

from ucxx_build import files, machine
from ucxx_build.errors import UsageError
from ucxx_build.plan.model import Job, Plan
from ucxx_build.plan.scripts import calls_of
from ucxx_build.resources import data
from ucxx_build.run.runners import gpu, supervisor
from ucxx_build.run.runners.fit import PROBED, check_fit, parse_facts
from ucxx_build.run.runners.watch import watch
from ucxx_build.run.spec import Cancelled, Environment, Host, JobSpec, Outcome, Output, View
from ucxx_build.run.variables import inherited

# What an image or a shell sets for its tools to work. The first kind can change a package.
TOOL_SETTINGS = ("CC", "CXX", "AUDITWHEEL_PLAT", "AUDITWHEEL_POLICY", "AUDITWHEEL_ARCH")
TOOL_PLACES = (
    "PATH",
    "LD_LIBRARY_PATH",
    "LIBRARY_PATH",
    "PYENV_ROOT",
    "PYENV_VERSION",
    "CUDA_HOME",
)
SYSTEM_PATH = ("/usr/local/bin", "/usr/bin", "/bin")


def inside_image() -> str | None:
    """In a derived or RAPIDS image, its base: "rapids" or "locked"."""
    env = os.environ
    outputs = env.get("RAPIDS_CONDA_BLD_OUTPUT_DIR"), env.get("RAPIDS_WHEEL_BLD_OUTPUT_DIR")
    rapids = env.get("RAPIDS_CONDA_ARCH") and (
        (outputs[0] and os.path.isdir("/opt/conda")) or (outputs[1] and os.path.isdir("/pyenv"))
    )
    return env.get("UCXX_BUILD_IMAGE_BASE") or ("rapids" if rapids else None)


class _HostRunner:
    name: str

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.host = Host("this machine", machine.cores(), machine.memory())
        self.read_only: set[Path] = set()

    def hosts(self, job: Job) -> list[Host]:
        if sys.platform != "linux":
            raise UsageError(f"The {self.name} runner needs Linux.\nStart Docker, and use that.")
        if job.slice.arch != machine.arch():
            raise UsageError(
                f"{job.slice.arch} cannot be built on this {machine.arch()} machine.\n"
                f"Give --arch {machine.arch()}, or use --runner docker with [engines]."
            )
        for mount in self.plan.settings.mounts:
            if mount.target not in (None, mount.source):
                raise UsageError(
                    f"The {self.name} runner cannot show {mount.source} as {mount.target}.\n"
                    "Leave `target` out of that mount, or use --runner docker."
                )
        if self.plan.settings.memory:
            raise UsageError("--memory limits containers only.\nDrop it, or use --runner docker.")
        if job.slice.gpu:
            if "has:gpu" not in self._probe("gpu"):
                raise gpu.no_gpu(job, "this machine")
            gpu.mps_pipes()
        return [self.host]

    def exclusive(self, job: Job) -> frozenset[str]:
        """Scripts use fixed names in /tmp, and UCXX's tests fixed ports."""
        shared = calls_of(self.plan.checkout.files, job.phase.script).temp_files
        return shared | {"ports"} if job.phase.is_test else shared

    def execute(
        self, spec: JobSpec, host: Host, output: Output, cancel: threading.Event
    ) -> Outcome:
        def waiting() -> None:
            if cancel.is_set():
                raise Cancelled

        with contextlib.ExitStack() as held:
            for name in sorted(self.exclusive(spec.job)):  # Against other runs on this machine.
                lock = Path(f"/tmp/ucxx-build-{files.digest_value(name)[:12]}.lock")
                held.enter_context(files.locked(lock, waiting=waiting))
                if name.startswith("/") and not os.path.lexists(name):
                    held.callback(_remove_file, Path(name))  # Or the next user cannot write it.
            protected = {*self.read_only, spec.lane / "job/inputs"}
            protected |= {mount.source for mount in spec.mounts if not mount.writable}
            command = [sys.executable, "-I", "-S", supervisor.__file__, f"{spec.lane}/running"]
            process = held.enter_context(
                subprocess.Popen(
                    [
                        *command,
                        "10" if spec.in_background else "0",
                        *sorted(protected),
                        "--",
                        *spec.command,
                    ],
                    env=spec.env,
                    cwd="/",
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.STDOUT,
                    start_new_session=True,
                    bufsize=0,
                )
            )
            assert process.stdin and process.stdout
            read = functools.partial(process.stdout.read, 1 << 20)
            timed_out = watch(
                spec,
                iter(read, b""),
                output,
                cancel,
                stop=process.stdin.close,
                stacks=lambda: _stacks(spec, process.pid),
            )
            code = process.wait()
        return Outcome(code=code if code >= 0 else 128 - code, timed_out=timed_out)

    def interact(self, spec: JobSpec, host: Host) -> int:
        before = signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is the shell's.
        try:
            return subprocess.run(spec.command, env={**inherited(["TERM"]), **spec.env}).returncode
        finally:
            signal.signal(signal.SIGINT, before)

    def _clear(self, lane: Path) -> PurePosixPath:
        with files.locked(lane / "running"):  # The supervisor of a killed run holds it to its end.
            return PurePosixPath(lane)

    def _probe(self, *tools: str) -> Mapping[str, str]:
        return _probe(tuple(inherited([*TOOL_SETTINGS, *TOOL_PLACES]).items()), tools)


class InplaceRunner(_HostRunner):
    name = "inplace"

    def environment(self, job: Job, host: Host) -> Environment:
        kind = os.environ.get("UCXX_BUILD_IMAGE_KIND") or "wheel"
        rapids_wheel = inside_image() == "rapids" and kind == "wheel" and os.path.isdir("/pyenv")
        where = "this image" if inside_image() else "this machine's PATH"
        check_fit(self.plan, job, self._probe(*PROBED), where, rapids_image=rapids_wheel)
        return self.peek(job)

    def peek(self, job: Job) -> Environment:
        facts = self._probe(*PROBED)
        found = {n: facts.get(n, "") for n in ("compiler", "nvcc", "python", "glibc", "rattler")}
        label = os.environ.get("UCXX_BUILD_IMAGE_ID")
        name = os.environ.get("UCXX_BUILD_IMAGE")
        identity = {"image": label} if label else {f"the {n}": v for n, v in found.items()}
        return Environment(
            identity={
                **identity,
                **{
                    f"variable {n}": files.digest_value(v)
                    for n, v in inherited(TOOL_SETTINGS).items()
                },
            },
            described={"name": name, "identity": label, "base": inside_image(), "tools": found},
            image=name,
        )

    def prepare(self, job: Job) -> None:
        """The tools are there already."""

    def enter(self, job: Job, lane: Path) -> View:
        variables = {"PATH": os.defpath} | inherited([*TOOL_SETTINGS, *TOOL_PLACES])
        conda = shutil.which("conda")
        return View(
            root=self._clear(lane),
            variables=variables | {"UCXX_BUILD_USER_BASE": site.getuserbase()},
            conda_root=str(Path(conda).resolve().parents[1]) if conda else None,
        )


class LocalRunner(_HostRunner):
    name = "local"

    def hosts(self, job: Job) -> list[Host]:
        hosts = super().hosts(job)
        self.environment(job, self.host)  # Raises where no lock serves the slice.
        return hosts

    def environment(self, job: Job, host: Host) -> Environment:
        from ucxx_build.images import toolchain

        identity = {"toolchain": toolchain.identity(_python(job), job.slice.arch)}
        if _python(job) and shutil.which("nvcc"):
            identity["nvcc"] = self._probe().get("nvcc", "")
        return Environment(identity=identity, described=identity)

    def peek(self, job: Job) -> Environment | None:
        try:
            return self.environment(job, self.host)
        except UsageError:
            return None

    def prepare(self, job: Job) -> None:
        from ucxx_build.images import toolchain

        toolchain.ensure(self.plan.settings, _python(job))

    def enter(self, job: Job, lane: Path) -> View:
        from ucxx_build.images import toolchain

        tools = toolchain.ensure(self.plan.settings, _python(job))
        self.read_only = self.read_only | set(tools.roots)
        # CUDA cannot be locked: it is the machine's, wherever that keeps it.
        cuda = (os.path.dirname(p) for p in map(shutil.which, ("nvcc", "nvidia-smi")) if p)
        variables = {"PATH": ":".join(dict.fromkeys([*map(str, tools.path), *cuda, *SYSTEM_PATH]))}
        if _python(job):
            variables |= {"CC": str(tools.cc), "CXX": str(tools.cxx)}
        return View(
            root=self._clear(lane),
            variables=variables,
            conda_root=str(tools.conda_root),
            gcc_toolset=False,
        )


def _python(job: Job) -> str | None:
    return job.slice.py if job.phase.image == "wheel" else None


@functools.cache
def _probe(env: tuple[tuple[str, str], ...], tools: tuple[str, ...]) -> Mapping[str, str]:
    try:
        done = subprocess.run(
            ["bash", data("shims") / "probe.sh", *tools],
            env=dict(env),
            cwd="/",
            stdin=subprocess.DEVNULL,
            capture_output=True,
        )
    except FileNotFoundError:
        raise UsageError("bash is not on PATH.\nInstall it, or use --runner docker.") from None
    return parse_facts(done.stdout)


def _stacks(spec: JobSpec, pid: int) -> bytes:
    pids = map(str, supervisor.descendants(pid))
    command = ["bash", str(data("shims") / "stacks.sh"), *pids]
    return subprocess.run(command, env=spec.env, capture_output=True).stdout


def _remove_file(path: Path) -> None:
    with contextlib.suppress(OSError):
        path.unlink()
