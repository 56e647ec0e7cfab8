"""How the settings given to `pipeline` reach its jobs: as flags, or in the settings file."""

from dataclasses import dataclass
from pathlib import PurePosixPath

from ucxx_build.base.errors import UsageError
from ucxx_build.pipeline.text import word
from ucxx_build.settings.declared import Settings
from ucxx_build.settings.load import flag_words
from ucxx_build.settings.options import Use, options_of

# Where the two repositories are checked out, under the folder that every command starts in.
UCXX_PATH = "ucxx"
SELF_PATH = "ucx"


@dataclass(frozen=True, kw_only=True)
class JobFlags:
    in_container: bool
    runner: str
    flags: tuple[str, ...]  # Each with its value, quoted for bash.
    warnings: tuple[str, ...]


def job_flags(settings: Settings, ucx_prefix: str | None) -> JobFlags:
    """`ucx_prefix` is the flag as typed: a path on the agents, which is not looked for here."""
    in_container, runner = _runner(settings)
    if runner != "docker" and (settings.memory or (settings.image and not in_container)):
        raise UsageError(
            f"{'--memory' if settings.memory else '--image'} needs the docker runner.\n"
            'Set jobs = "host" under [pipeline], or limit container jobs in container_options.'
        )
    names = _needed_by_jobs(runner, as_flag=True)
    values = {
        "runner": runner,
        "config": _settings_file(settings, runner, prefix_flag=bool(ucx_prefix)),
        **{name: getattr(settings, name) for name in names if name in settings.origins},
        "ucx_prefix": ucx_prefix,
    }
    flags = (" ".join(map(word, flag_words(n, value))) for n, value in values.items() if value)
    return JobFlags(
        in_container=in_container,
        runner=runner,
        flags=tuple(flags),
        warnings=_warnings(settings, in_container, ucx_prefix),
    )


def _needed_by_jobs(runner: str, *, as_flag: bool) -> list[str]:
    uses = Use.PIPELINE | Use.PIPELINE_DOCKER if runner == "docker" else Use.PIPELINE
    return [n for n, o in options_of(Settings).items() if o.use & uses and o.flag == as_flag]


def _runner(settings: Settings) -> tuple[bool, str]:
    """A runner in the settings file is meant for people's own machines; only the flag counts."""
    asked = settings.runner if settings.origins.get("runner") == "flag" else "auto"
    needs_host = asked in ("docker", "local")
    if settings.pipeline.jobs == "container" and needs_host:
        raise UsageError(
            f"Container jobs build in place, not with --runner {asked}.\n"
            'Drop the flag, or set jobs = "host" under [pipeline].'
        )
    if settings.pipeline.jobs == "host" or needs_host:
        return False, "docker" if asked == "auto" else asked
    return True, "inplace"


def _settings_file(settings: Settings, runner: str, *, prefix_flag: bool) -> str | None:
    if named := settings.pipeline.settings_file:
        path = PurePosixPath(named)
        if path.is_absolute() or ".." in path.parts or not path.parts:
            raise UsageError(
                f"pipeline.settings_file: {named} is not a file inside a repository.\n"
                "Give its path from the top of the pipeline's repository."
            )
        return str((UCXX_PATH if settings.pipeline.checkout == "self" else SELF_PATH) / path)
    names = _needed_by_jobs(runner, as_flag=False)
    defaults = Settings()
    needed = [name for name in names if getattr(settings, name) != getattr(defaults, name)]
    needed += [f"phases.{name}.env" for name, phase in settings.phases.items() if phase.env]
    needed += [f"phases.{name}" for name, phase in settings.phases.items() if phase.script]
    if settings.ucx_prefix and not prefix_flag:
        needed.append("ucx_prefix")
    if needed:
        raise UsageError(
            f"Jobs can take {', '.join(needed)} only from the settings file, and would not find"
            " it.\nCommit it to the pipeline's repository, and give its path there as"
            " settings_file under [pipeline]."
        )
    return None


def _warnings(settings: Settings, in_container: bool, ucx_prefix: str | None) -> tuple[str, ...]:
    own = settings.pipeline
    unused = [
        name
        for name in ("container_options", "gpu_container_options")
        if getattr(own, name) != getattr(type(own)(), name)
    ]
    cases = {
        "[images] has no repository, so the jobs name images that no agent can pull. Set it, and"
        " publish them with `ucxx-build images.push`.": (
            in_container and not settings.images.repository and not settings.image
        ),
        f"--ref {settings.ref} only chose the checkout to plan from. Give the repository resource"
        f" {own.checkout} the same ref.": settings.origins.get("ref") == "flag",
        "fail_fast does not reach across Azure jobs.": settings.fail_fast,
        "Container jobs run on their agent, not on [engines].": in_container and settings.engines,
        "Container jobs see [[mounts]] only through container_options, at the same path.": (
            in_container and settings.mounts
        ),
        f"Host jobs do not use {' or '.join(unused)}.": not in_container and unused,
        f"No step puts UCX in {ucx_prefix} on the agents. Name a setup_template under [pipeline],"
        " unless it is there already.": ucx_prefix and not own.setup_template,
    }
    return tuple(text for text, applies in cases.items() if applies)
