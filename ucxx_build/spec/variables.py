"""The environment of a job. Nothing reaches it that is not listed here or in the settings."""

import os
import re
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from ucxx_build.base.masking import SECRET_NAME, to_text
from ucxx_build.plan.model import Job, Plan
from ucxx_build.settings.declared import JobSettings
from ucxx_build.settings.network import CA_VARIABLES, PROXIES, ca_bundle, pip_variables
from ucxx_build.settings.phases import UCX
from ucxx_build.settings.tables import Network
from ucxx_build.settings.values import is_url
from ucxx_build.source.checkout import Checkout
from ucxx_build.spec.case_filter import CaseFilter
from ucxx_build.spec.compiling import compiles
from ucxx_build.spec.edits import CHANNEL_LIST, DEPENDENCIES
from ucxx_build.spec.environment import JobPaths

CONDA_ARCHES = {"x86_64": "linux64", "aarch64": "aarch64"}
CPU_TESTS = {"CUDA_VISIBLE_DEVICES": "", "UCX_TLS": "tcp,sm,self"}
GPU_VARIABLES = ("CUDA_VISIBLE_DEVICES", "CUDA_MPS_PIPE_DIRECTORY")


def job_variables(
    plan: Plan, job: Job, settings: JobSettings, paths: JobPaths, cores: int
) -> dict[str, str]:
    where = job.slice
    folder, cache = paths.root / "job", paths.root / "cache"
    env = {
        **paths.variables,
        "HOME": folder / "home",
        "TMPDIR": folder / "tmp",
        "USER": "ucxx-build",  # For getpass, where the uid has no passwd entry.
        "LANG": "C.UTF-8",
        "TZ": "UTC",
        "PYTHONUNBUFFERED": 1,
        "GIT_TERMINAL_PROMPT": 0,
        "RAPIDS_CUDA_VERSION": where.cuda,
        "RAPIDS_PY_VERSION": where.py,
        "RAPIDS_CONDA_ARCH": CONDA_ARCHES[where.arch],
        "RAPIDS_DEPENDENCIES": "latest",
        "RAPIDS_REPOSITORY": "rapidsai/ucxx",
        f"RAPIDS_{job.phase.image.upper()}_BLD_OUTPUT_DIR": folder / "out",
        "UCXX_BUILD_OUTPUT": folder / "out",
        "PARALLEL_LEVEL": cores,
        "CMAKE_BUILD_PARALLEL_LEVEL": cores,
        "RATTLER_CACHE_DIR": cache / "rattler",
        "CONDA_PKGS_DIRS": cache / "conda",
        "CONDA_ENVS_PATH": folder / "envs",
        "PIP_CACHE_DIR": cache / "pip",
        "PIP_DISABLE_PIP_VERSION_CHECK": 1,
        "PIP_NO_INPUT": 1,
        **_network(settings.network, folder),
        **(_testing(job, folder) if job.phase.is_test else {}),
        **_shim_settings(plan, job, settings, paths),
        **inherited(settings.pass_env),
        **job.env,
    }
    if settings.filter and job.phase.is_test:
        env |= CaseFilter.parse(settings.filter).variables(str(env.get("GTEST_FILTER", "")))
        env["UCXX_BUILD_FILTER"] = settings.filter
        env["PYTEST_PLUGINS"] = f"{env['PYTEST_PLUGINS']},ucxx_build_filter"
    if settings.release:  # For an image's own rapids-is-release-build.
        env["GITHUB_REF"] = f"refs/tags/v{plan.checkout.version}"
    if settings.sccache == "image":
        env = inherited(n for n in os.environ if n.startswith(("SCCACHE_", "AWS_"))) | env
    return {name: str(value) for name, value in env.items()}


def ucx_variables(plan: Plan, job: Job, paths: JobPaths, *, given: bool) -> dict[str, str]:
    """For the job that builds UCX, and for one that is given a UCX."""
    folder = paths.root / "job"
    if job.phase.name == UCX:
        return {
            "UCX_PR_PREFIX": f"{folder}/out/ucx-pr",
            "UCX_PR_TARBALL": f"{folder}/out/ucx-pr.tar.gz",
        }
    if given and plan.checkout.knows_no_libucx:
        return {"UCXX_NO_LIBUCX": "true", "ucx_ROOT": f"{folder}/ucx"}
    return {}


def inherited(names: Iterable[str]) -> dict[str, str]:
    return {name: os.environ[name] for name in names if name in os.environ}


def conda_channels(checkout: Checkout, settings: JobSettings) -> list[str]:
    """Those of the settings; else RAPIDS's, unless the checkout's own list does without them."""
    file = checkout.files.get(DEPENDENCIES)
    block = re.search(CHANNEL_LIST, file.read()) if file else None
    own = re.findall(r"(?m)^\s*-\s*(\S+)", to_text(block[1])) if block else []
    if not own or any(name.startswith("rapidsai") for name in own):
        # Nightlies are deleted after a while, so an old tag needs the releases.
        own = [*([] if settings.release else ["rapidsai-nightly"]), "rapidsai", "conda-forge"]
    mirror = settings.network.conda_mirror

    def address(name: str) -> str:
        if name.startswith("/"):
            return Path(name).as_uri()
        return f"{mirror.rstrip('/')}/{name}" if mirror and not is_url(name) else name

    return [address(name) for name in settings.network.conda_channels or own]


def _network(network: Network, folder: PurePosixPath) -> dict[str, object]:
    env: dict[str, object] = {}
    if network.proxy:
        env |= inherited([*PROXIES, *map(str.lower, PROXIES)])
    if ca_bundle(network):
        env |= dict.fromkeys(CA_VARIABLES, folder / "state/ca.pem")
    return env | pip_variables(network)


def _testing(job: Job, folder: PurePosixPath) -> dict[str, object]:
    return {
        "GTEST_OUTPUT": f"xml:{folder}/state/junit/",
        "PYTHONPATH": folder / "shims/pytest",
        "PYTEST_PLUGINS": "ucxx_build_junit",
        **(inherited(GPU_VARIABLES) if job.slice.gpu else {**CPU_TESTS, **job.phase.cpu_env}),
    }


def _shim_settings(
    plan: Plan, job: Job, settings: JobSettings, paths: JobPaths
) -> dict[str, object]:
    test, checkout = job.phase.is_test, plan.checkout_of(job.phase)
    ours = (p for phase in plan.phases.values() if phase.output == "conda" for p in phase.packages)
    values = {
        "JOB": paths.root / "job",
        "CACHE": paths.root / "cache",
        "KIND": job.phase.image,
        "OUTPUT_KIND": job.phase.output,
        "STAMP": checkout.stamp,
        "VERSION": checkout.version,
        "VERSION_IS_FINAL": settings.release or bool(settings.package_version),
        "CHANNELS": "\n".join(conda_channels(checkout, settings)),
        "OWN_PACKAGES": " ".join(ours),
        "SCCACHE": "off" if test else settings.sccache,
        "SCCACHE_SIZE": f"{max(1, settings.cache.compiler_size >> 20)}M",
        "FILE_NAMES": checkout.names_digest,
        "HIDDEN_NAMES": SECRET_NAME.pattern,
        "TOOLSET": paths.gcc_toolset,
        "GPU": ("required" if job.slice.gpu else "hidden") if test else "optional",
    }
    if test:
        values["FORCE"] = settings.force
    if settings.sanitize and (compiles(job.phase) or job.phase.needs):
        values["SANITIZER"] = settings.sanitize
    return {
        f"UCXX_BUILD_{name}": str(value).lower() if isinstance(value, bool) else value
        for name, value in values.items()
    }
