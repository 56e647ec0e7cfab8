"""Solve a lock that is not shipped for a platform, when it is first needed, into the cache."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from ucxx_build.base import files
from ucxx_build.base.console import say
from ucxx_build.base.errors import UsageError
from ucxx_build.settings.declared import MachineSettings
from ucxx_build.toolchain import install, locks, specs


def ensure_lock(settings: MachineSettings, environment: str, arch: str) -> Path:
    """The lock of `environment`: the shipped one, or else one that is solved once and kept."""
    path = locks.locate(environment, arch, settings.cache_dir)
    if path.is_file():
        return path
    with files.locked(path.with_suffix(".lock")):
        if not path.is_file():
            say(f"No lock of '{environment}' is shipped for {arch}. Solving one into {path} ...")
            files.write_atomic(path, _solve(settings, environment, arch))
    return path


def _solve(settings: MachineSettings, environment: str, arch: str) -> str:
    import yaml

    spec, platform = specs.spec_file(environment), locks.PLATFORMS[arch]
    machines = yaml.safe_load(spec.with_name(specs.VIRTUAL).read_text())["subdirs"]
    with tempfile.TemporaryDirectory() as scratch:
        request = {
            "channel": install.channel(settings),
            "platform": platform,
            "virtual": machines[platform]["packages"],
            "cache": scratch,
        }
        for wanted in specs.attempts(spec, arch):
            done = subprocess.run(
                [sys.executable, "-P", str(Path(__file__).with_name("solver.py"))],
                input=json.dumps(request | {"wanted": wanted}),
                env=install.network_environment(settings)
                | {"PYTHONPATH": os.pathsep.join(sys.path)},
                capture_output=True,
                text=True,
                check=False,
            )
            if done.returncode == 0:
                document = {"version": 1, "package": json.loads(done.stdout)}
                return yaml.safe_dump(document, sort_keys=False)
    raise UsageError(
        f"Could not solve '{environment}' for {arch} from {install.channel(settings)}:\n"
        + install.indented(done.stderr)
        + f"\nSet network.conda_mirror to a server that has all of {install.CHANNEL} for"
        f" {platform}, or use a RAPIDS image."
    )
