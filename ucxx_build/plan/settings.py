"""Every flag, variable and settings key, each declared once."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from ucxx_build.plan.options import Named, Repeated, option
from ucxx_build.plan.values import (
    ARCH,
    CHANNEL,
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
AXES = ("arch", "cuda", "py")


@dataclass(frozen=True, kw_only=True)
class Matrix:
    arch: tuple[str, ...] = option(several(ARCH), "Architectures to build for.")
    cuda: tuple[str, ...] = option(several(CUDA), "CUDA versions to build for.")
    py: tuple[str, ...] = option(several(PYTHON), "Python versions to build for.")


@dataclass(frozen=True, kw_only=True)
class PhaseSettings(Matrix):
    timeout: int | None = option(number(1), "Seconds that this phase may take.")
    env: Mapping[str, str] = option(Named(VARIABLE, VERBATIM), "Variables for this phase alone.")


@dataclass(frozen=True, kw_only=True)
class Network:
    conda_channels: tuple[str, ...] = option(
        several(CHANNEL, commas=False), "Names, URLs or folders that replace the conda channels."
    )
    conda_mirror: str | None = option(TEXT, "The address under which named channels are found.")
    pip_indexes: tuple[str, ...] = option(
        several(TEXT, commas=False),
        "Indexes that replace pip's, the nightly one included. \"default\" is pip's own.",
    )
    pip_find_links: tuple[str, ...] = option(
        several(PLACE, commas=False), "Folders or pages of wheels that pip also reads."
    )
    container: str = option(TEXT, "The Docker network of build jobs.", "host")
    test_container: str = option(TEXT, "The Docker network of test jobs.", "bridge")
    ca_bundle: Path | None = option(
        PATH, "CA certificates for jobs. Default: SSL_CERT_FILE or one of its relatives."
    )
    proxy: bool = option(SWITCH, "Pass HTTP_PROXY, HTTPS_PROXY and NO_PROXY on to jobs.", True)


@dataclass(frozen=True, kw_only=True)
class Mount:
    source: Path = option(PATH, "The file or folder on this machine.", required=True)
    target: Path | None = option(PATH, "Its path in the container. Default: the same.")
    writable: bool = option(SWITCH, "Let jobs write to it. It is then not in the cache key.")


@dataclass(frozen=True, kw_only=True)
class CacheSettings:
    max_size: int = option(SIZE, "Results beyond this size go, least recently used first.", 5 << 30)
    max_age_hours: int = option(number(0), "Results older than this are built again.", 168)
    compiler_size: int = option(SIZE, "The size of each compiler cache.", 2 << 30)


@dataclass(frozen=True, kw_only=True)
class ReleaseSettings:
    cuda: tuple[str, ...] = option(several(CUDA), "CUDA versions that have a ci-wheel image.")
    python: tuple[str, ...] = option(several(PYTHON), "Python versions that have one.")
    default_py: str | None = option(PYTHON, "The Python to use when none is given.")
    pr_conda_cuda: tuple[str, ...] = option(several(CUDA), "CUDA of conda jobs in the pr preset.")
    pr_wheel_cuda: tuple[str, ...] = option(several(CUDA), "CUDA of wheel jobs in the pr preset.")
    conda_base: str | None = option(TEXT, "The ci-conda image; may hold {release}.")
    wheel_base: str | None = option(TEXT, "The ci-wheel image; may hold {release}, {cuda}, {py}.")


@dataclass(frozen=True, kw_only=True)
class ImageSettings:
    conda_base: str | None = option(TEXT, "Replaces the table's ci-conda image in every release.")
    wheel_base: str | None = option(TEXT, "Replaces the table's ci-wheel image in every release.")
    conda_tag: str = option(
        TEXT, "The name of the derived conda image.", "rapidsai-ci-conda:{release}"
    )
    wheel_tag: str = option(
        TEXT,
        "The name of a derived wheel image; may also hold {cuda_major}.",
        "rapidsai-ci-wheel:{release}-cuda{cuda}-py{py}",
    )
    repository: str | None = option(TEXT, "The registry and path that images are published under.")
    published: bool = option(SWITCH, "Use the published images instead of deriving them.")


@dataclass(frozen=True, kw_only=True)
class PipelineSettings:
    pool: str = option(TEXT, "The agent pool.", "MLNX")
    demands: Mapping[str, tuple[str, ...]] = option(
        Named(ARCH, several(TEXT, commas=False)), "What agents need, for each architecture."
    )
    gpu_demands: Mapping[str, tuple[str, ...]] = option(
        Named(ARCH, several(TEXT, commas=False)), "The same for GPU slices."
    )
    depends_on: tuple[str, ...] = option(
        several(TEXT), "The stages that UCXX_build waits for.", ("Static_check",)
    )
    jobs: str | None = option(
        choice("container", "host"), "Default: container, or host with --runner docker or local."
    )
    advisory: bool = option(SWITCH, "Failed jobs only warn, and never block a pull request.")
    tests: bool = option(SWITCH, "Write the UCXX_tests stage too.", True)
    checkout: str = option(TEXT, "The name of UCXX's repository resource, or self.", "ucxx")
    settings_file: str | None = option(
        TEXT, "This file's path in the pipeline's repository, for jobs to read."
    )
    setup_template: str | None = option(TEXT, "A template of steps that every job runs first.")
    registry_connection: str | None = option(TEXT, "The service connection that pulls images.")
    container_options: str | None = option(TEXT, "Docker options of every container job.")
    gpu_container_options: str = option(
        TEXT,
        "Further Docker options of GPU slices.",
        "--gpus all --ipc=host --ulimit memlock=-1:-1",
    )


@dataclass(frozen=True, kw_only=True)
class KnownFailure:
    job: str = option(TEXT, "A glob of job ids.", required=True)
    reason: str = option(TEXT, "Say why this job is allowed to fail.", required=True)


@dataclass(frozen=True, kw_only=True)
class Settings:
    source: str | None = option(
        PLACE, "A UCXX checkout, or a git URL.", flag=True, variable="UCXX_DIR"
    )
    ref: str | None = option(TEXT, "The branch, tag or commit to build from a clone.", flag=True)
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
    output: Path | None = option(
        PATH, "Packages go to DIR/<phase>/<slice>/. Default: dist.", flag=True
    )
    phase_output: Path | None = option(
        PATH,
        "For a phase task without --output: its packages go straight here.",
        variable="RAPIDS_BLD_OUTPUT_DIR",
        in_file=False,
    )
    inputs: Path | None = option(
        PATH, "Packages from earlier jobs, at any depth.", flag=True, variable="WHEEL_INPUT_DIR"
    )
    log_dir: Path | None = option(PATH, "Where logs go. Default: logs in the output.", flag=True)
    junit: Path | None = option(PATH, "Write jobs and their tests as JUnit XML here.", flag=True)
    runner: str = option(
        choice("auto", "docker", "inplace", "local"),
        "auto, docker, inplace or local.",
        "auto",
        flag=True,
    )
    base: str = option(
        choice("rapids", "locked"), "The base image: rapids or locked.", "rapids", flag=True
    )
    image: str | None = option(
        TEXT, "Run in exactly this image instead of a derived one.", flag=True, in_file=False
    )
    sccache: str = option(
        choice("local", "off", "image"), "local, off or image.", "local", flag=True
    )
    cache_dir: Path = option(PATH, "Default: ucxx-build under the user's cache folder.", flag=True)
    config: Path | None = option(
        PATH, "The settings file. Default: ucxx-build.toml, if there.", flag=True, in_file=False
    )
    jobs: int | None = option(number(1), "How many jobs run at once on a machine.", flag=True)
    timeout: int | None = option(number(1), "Seconds that each job may take.", flag=True)
    memory: int | None = option(SIZE, "The memory limit of each container, such as 8G.", flag=True)
    retries: int = option(number(0), "Repeat a job after a network failure.", 0, flag=True)
    retry_tests: bool = option(SWITCH, "Let --retries repeat failed tests too.", flag=True)
    force: bool = option(SWITCH, "Build even what is cached.", flag=True, in_file=False)
    no_deps: bool = option(
        SWITCH, "Never build what a job needs; it must be supplied.", flag=True, in_file=False
    )
    fail_fast: bool = option(SWITCH, "Cancel the other jobs after a failure.", flag=True)
    keep_failed: bool = option(SWITCH, "Keep a failed job's work folder for shell.", flag=True)
    json: bool = option(SWITCH, "Print nothing but JSON on stdout.", flag=True, in_file=False)
    release: bool = option(SWITCH, "A release build: plain version, release channel.", flag=True)
    package_version: str | None = option(
        VERSION, "The version to build, instead of the one from git's tags.", flag=True
    )
    gpu: bool = option(SWITCH, "Give test jobs the GPUs.", flag=True, variable="IS_GPU")
    ucx_prefix: Path | None = option(
        PATH, "Build and test against the UCX installed here.", flag=True
    )

    schema: int = option(number(1), "The version of the settings format.", SCHEMA)
    patches: tuple[Path, ...] = option(
        several(PATH, commas=False), "Patch files, applied in order to the private copy."
    )
    pass_env: tuple[str, ...] = option(
        several(VARIABLE), "Variables passed on to jobs. Secret ones stay out of the cache key."
    )
    env: Mapping[str, str] = option(Named(VARIABLE, VERBATIM), "Variables set in every job.")
    cmake: Mapping[str, str] = option(
        Named(CMAKE_NAME, VERBATIM), "Cache entries for every CMake configure."
    )
    mounts: tuple[Mount, ...] = option(Repeated(Mount), "Files and folders that jobs can read.")
    matrix: Matrix = option(Matrix, "The slices to build.")
    phases: Mapping[str, PhaseSettings] = option(
        Named(TEXT, PhaseSettings), "Overrides for one phase."
    )
    network: Network = option(Network, "Mirrors, proxies and certificates.")
    cache: CacheSettings = option(CacheSettings, "Sizes and ages.")
    engines: Mapping[str, tuple[str, ...]] = option(
        Named(ARCH, several(TEXT)), "Docker engines for each architecture: URLs or context names."
    )
    releases: Mapping[str, ReleaseSettings] = option(
        Named(RELEASE, ReleaseSettings), "Additions to the table of RAPIDS images."
    )
    images: ImageSettings = option(ImageSettings, "The derived images.")
    pipeline: PipelineSettings = option(PipelineSettings, "The stages that `pipeline` writes.")
    known_failures: tuple[KnownFailure, ...] = option(
        Repeated(KnownFailure), "Jobs that run, but whose failure does not fail the run."
    )

    # For each top-level setting that was given: "flag", "variable" or "file".
    origins: Mapping[str, str] = field(default_factory=dict)

    @property
    def work_root(self) -> Path:
        """Where toolchains and work folders live: a path that compilers and conda can bear."""
        from ucxx_build.plan.folders import work_root

        return work_root(self.cache_dir)
