"""Every flag, variable and top-level key, each declared once.

Only the tasks and the planner take the whole `Settings`. Other code takes the group that it needs.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ucxx_build.settings.folders import work_root
from ucxx_build.settings.options import Named, Repeated, Use, option
from ucxx_build.settings.phases import PhaseSettings
from ucxx_build.settings.pipeline import PipelineSettings
from ucxx_build.settings.shared_cache import SHARED_PLACE
from ucxx_build.settings.tables import (
    CacheSettings,
    ImageSettings,
    KnownFailure,
    MatrixSettings,
    Mount,
    Network,
    ReleaseSettings,
    UcxSettings,
)
from ucxx_build.settings.values import (
    ARCH,
    ASSIGNMENT,
    CMAKE_NAME,
    CUDA,
    PATH,
    PLACE,
    PYTHON,
    RELEASE,
    SIZE,
    SWITCH,
    TEXT,
    VARIABLE,
    VERBATIM,
    VERSION,
    choice,
    number,
    several,
)

SCHEMA = 1


def _folder(variable: str, help: str) -> Any:
    return option(PATH, help, variable=variable, in_file=False)


@dataclass(frozen=True, kw_only=True)
class MachineSettings:
    """This machine: its cache, its network, and what the command prints."""

    config: Path | None = option(
        PATH,
        "The settings file. Default: ucxx-build.toml, if there.",
        flag=True,
        in_file=False,
        use=Use.DEMO,
    )
    schema: int = option(number(1), "The version of the settings format.", SCHEMA)
    cache_dir: Path = option(
        PATH, "Default: ucxx-build under the user's cache folder.", flag=True, use=Use.DEMO
    )
    cache: CacheSettings = option(CacheSettings, "Sizes and ages.", use=Use.PIPELINE | Use.DEMO)
    shared_cache: str | None = option(
        SHARED_PLACE,
        "A folder, or oci://REGISTRY/REPOSITORY, that machines share results through.",
        flag=True,
        use=Use.PIPELINE,
    )
    shared_cache_write: bool = option(SWITCH, "Write to the shared cache too.", flag=True)
    network: Network = option(
        Network, "Mirrors, proxies and certificates.", use=Use.PIPELINE | Use.DEMO
    )
    mounts: tuple[Mount, ...] = option(
        Repeated(Mount), "Files and folders that jobs can read.", use=Use.PIPELINE
    )
    force: bool = option(
        SWITCH, "Build even what is cached.", flag=True, in_file=False, use=Use.PIPELINE
    )
    json: bool = option(
        SWITCH,
        "Print nothing but JSON on stdout.",
        flag=True,
        in_file=False,
        use=Use.NOT_IN_PIPELINE,
    )
    quiet: bool = option(SWITCH, "Print only starts, ends and failures.", flag=True)
    # For each top-level setting that was given: "flag", "variable" or "file".
    origins: Mapping[str, str] = field(default_factory=dict)

    @property
    def work_root(self) -> Path:
        """Where toolchains and work folders live: a path that compilers and conda can bear."""
        return work_root(self.cache_dir)


@dataclass(frozen=True, kw_only=True)
class OutputSettings(MachineSettings):
    """Where packages come from and where results go."""

    output: Path | None = option(
        PATH,
        "Packages go to DIR/<phase>/<slice>/. Default: dist.",
        flag=True,
        use=Use.NOT_IN_PIPELINE,
    )
    phase_output: Path | None = option(
        PATH,
        "For a phase task without --output: its packages go straight here.",
        variable="RAPIDS_BLD_OUTPUT_DIR",
        in_file=False,
    )
    inputs: Path | None = option(
        PATH,
        "Packages from earlier jobs, at any depth.",
        flag=True,
        variable="WHEEL_INPUT_DIR",
        use=Use.NOT_IN_PIPELINE,
    )
    # The variables by which the jobs of UCX's pipeline name their inputs and outputs.
    cpp_channel: Path | None = _folder("CPP_CHANNEL_DIR", "A further folder of inputs.")
    python_channel: Path | None = _folder("PYTHON_CHANNEL_DIR", "A further folder of inputs.")
    conda_channel: Path | None = _folder("CONDA_CHANNEL_DIR", "A further folder of inputs.")
    libucxx_wheels: Path | None = _folder("LIBUCXX_WHL_DIR", "A further folder of inputs.")
    ucxx_wheels: Path | None = _folder("UCXX_WHL_DIR", "A further folder of inputs.")
    docs_output: Path | None = _folder("RAPIDS_DOCS_DIR", "For the task docs: its pages go here.")
    ucx_tarball: Path | None = _folder(
        "UCX_PR_TARBALL", "For the task ucx: its archive goes here too."
    )
    log_dir: Path | None = option(
        PATH, "Where logs go. Default: logs in the output.", flag=True, use=Use.NOT_IN_PIPELINE
    )
    junit: Path | None = option(
        PATH, "Write jobs and their tests as JUnit XML here.", flag=True, use=Use.NOT_IN_PIPELINE
    )

    @property
    def input_folders(self) -> list[Path]:
        channels = (self.cpp_channel, self.python_channel, self.conda_channel)
        named = (self.inputs, *channels, self.libucxx_wheels, self.ucxx_wheels)
        return list(dict.fromkeys(filter(None, named)))

    @property
    def output_dir(self) -> Path:
        return self.output or Path("dist").absolute()


@dataclass(frozen=True, kw_only=True)
class SourceSettings(OutputSettings):
    """Which source is built, and as which version."""

    source: str | None = option(
        PLACE, "A UCXX checkout, or a git URL.", flag=True, variable="UCXX_DIR"
    )
    ref: str | None = option(TEXT, "The branch, tag or commit to build from a clone.", flag=True)
    ucx_source: str | None = option(
        PLACE, "A UCX checkout or git URL, to build first and then build against.", flag=True
    )
    ucx_ref: str | None = option(TEXT, "The branch, tag or commit of --ucx-source.", flag=True)
    patches: tuple[Path, ...] = option(
        several(PATH, commas=False),
        "Patch files, applied in order to the private copy.",
        use=Use.PIPELINE,
    )
    release: bool = option(
        SWITCH,
        "A release build: plain version, release channel.",
        flag=True,
        use=Use.REPRODUCE | Use.PIPELINE,
    )
    package_version: str | None = option(
        VERSION,
        "The version to build, instead of the one from git's tags.",
        flag=True,
        use=Use.REPRODUCE | Use.PIPELINE,
    )


@dataclass(frozen=True, kw_only=True)
class SliceSettings:
    """Which jobs there are."""

    arch: tuple[str, ...] = option(
        several(ARCH), "x86_64 or aarch64, or a comma list.", flag=True, in_file=False
    )
    cuda: tuple[str, ...] = option(
        several(CUDA),
        "A CUDA version such as 12.9.1, or a comma list.",
        flag=True,
        variable="RAPIDS_CUDA_VERSION",
        in_file=False,
    )
    py: tuple[str, ...] = option(
        several(PYTHON),
        "A Python version such as 3.11, or a comma list.",
        flag=True,
        variable="RAPIDS_PY_VERSION",
        in_file=False,
    )
    preset: str | None = option(choice("pr"), "pr: the pipeline's matrix.", flag=True)
    only: tuple[str, ...] = option(
        several(TEXT), "Select job ids by glob, with what they need.", flag=True, in_file=False
    )
    sample: int | None = option(
        number(1), "Pick this many slices, covering the most pairs of values.", flag=True
    )
    seed: int = option(number(0), "The seed of --sample.", 0, flag=True)
    no_deps: bool = option(
        SWITCH,
        "Never build what a job needs; it must be supplied.",
        flag=True,
        in_file=False,
        use=Use.NOT_IN_PIPELINE,
    )
    gpu: bool = option(SWITCH, "Give test jobs the GPUs.", flag=True, variable="IS_GPU")
    timeout: int | None = option(
        number(1), "Seconds that each job may take.", flag=True, use=Use.REPRODUCE
    )
    matrix: MatrixSettings = option(MatrixSettings, "The slices to build.")
    phases: Mapping[str, PhaseSettings] = option(
        Named(TEXT, PhaseSettings), "Overrides for one phase, or with `script` a phase of your own."
    )
    known_failures: tuple[KnownFailure, ...] = option(
        Repeated(KnownFailure),
        "Jobs that run, but whose failure does not fail the run.",
        use=Use.PIPELINE,
    )


@dataclass(frozen=True, kw_only=True)
class RunnerSettings(OutputSettings):
    """Where jobs run."""

    runner: str = option(
        choice("auto", "docker", "inplace", "local"),
        "auto, docker, inplace or local.",
        "auto",
        flag=True,
        use=Use.DEMO,
    )
    base: str = option(
        choice("rapids", "locked"),
        "The base image: rapids or locked.",
        "rapids",
        flag=True,
        use=Use.PIPELINE,
    )
    image: str | None = option(
        TEXT,
        "Run in exactly this image instead of a derived one.",
        flag=True,
        in_file=False,
        use=Use.PIPELINE_DOCKER,
    )
    memory: int | None = option(
        SIZE,
        "The memory limit of each container, such as 8G.",
        flag=True,
        use=Use.REPRODUCE | Use.PIPELINE_DOCKER,
    )
    engines: Mapping[str, tuple[str, ...]] = option(
        Named(ARCH, several(TEXT)),
        "Docker engines for each architecture: URLs or context names.",
        use=Use.PIPELINE_DOCKER | Use.DEMO,
    )
    images: ImageSettings = option(ImageSettings, "The derived images.", use=Use.PIPELINE_DOCKER)
    releases: Mapping[str, ReleaseSettings] = option(
        Named(RELEASE, ReleaseSettings),
        "Additions to the table of RAPIDS images.",
        use=Use.PIPELINE_DOCKER,
    )


@dataclass(frozen=True, kw_only=True)
class JobSettings(SourceSettings):
    """What jobs are given. All of it reaches the cache key, through the JobSpec."""

    sccache: str = option(
        choice("local", "off", "image"),
        "local, off or image.",
        "local",
        flag=True,
        use=Use.REPRODUCE | Use.PIPELINE,
    )
    ucx_prefix: Path | None = option(
        PATH,
        "Build and test against the UCX installed here.",
        flag=True,
        variable="UCX_PR_PREFIX",
        use=Use.REPRODUCE,
    )
    build_type: str | None = option(
        choice("debug", "release", "relwithdebinfo", "minsizerel"),
        "CMake's build type, such as Debug.",
        flag=True,
        use=Use.REPRODUCE | Use.PIPELINE,
    )
    sanitize: str | None = option(
        choice("address", "thread", "undefined"),
        "A compiler sanitizer: address, thread or undefined.",
        flag=True,
        use=Use.REPRODUCE | Use.PIPELINE,
    )
    filter: str | None = option(
        TEXT,
        "Run only the test cases that match.",
        flag=True,
        in_file=False,
        use=Use.REPRODUCE | Use.PIPELINE,
    )
    env_flags: tuple[str, ...] = option(
        several(ASSIGNMENT, commas=False),
        "NAME=VALUE: a variable for the jobs. May be repeated.",
        flag=True,
        in_file=False,
        use=Use.REPRODUCE | Use.PIPELINE,
    )
    ucx: UcxSettings = option(UcxSettings, "How --ucx-source is built.", use=Use.PIPELINE)
    env: Mapping[str, str] = option(
        Named(VARIABLE, VERBATIM), "Variables set in every job.", use=Use.PIPELINE
    )
    pass_env: tuple[str, ...] = option(
        several(VARIABLE),
        "Variables passed on to jobs. Secret ones stay out of the cache key.",
        use=Use.PIPELINE | Use.DEMO,
    )
    cmake: Mapping[str, str] = option(
        Named(CMAKE_NAME, VERBATIM), "Cache entries for every CMake configure.", use=Use.PIPELINE
    )

    @property
    def flagged_env(self) -> dict[str, str]:
        return dict(text.split("=", 1) for text in self.env_flags)


@dataclass(frozen=True, kw_only=True)
class RunSettings(OutputSettings):
    """How a run goes about its jobs."""

    jobs: int | None = option(
        number(1),
        "How many jobs run at once on a machine.",
        flag=True,
        use=Use.NOT_IN_PIPELINE | Use.DEMO,
    )
    retries: int = option(
        number(0), "Repeat a job after a network failure.", 0, flag=True, use=Use.PIPELINE
    )
    retry_tests: bool = option(
        SWITCH, "Let --retries repeat failed tests too.", flag=True, use=Use.PIPELINE
    )
    fail_fast: bool = option(
        SWITCH, "Cancel the other jobs after a failure.", flag=True, use=Use.NOT_IN_PIPELINE
    )
    keep_failed: bool = option(
        SWITCH, "Keep a failed job's work folder for shell.", flag=True, use=Use.NOT_IN_PIPELINE
    )


@dataclass(frozen=True, kw_only=True)
class Settings(RunSettings, RunnerSettings, JobSettings, SliceSettings):
    pipeline: PipelineSettings = option(PipelineSettings, "The stages that `pipeline` writes.")
