"""The tasks that plan, build and test. The engine is imported late, to keep --list quick."""

import dataclasses
import os
from collections.abc import Sequence

from ucxx_build.settings.declared import Settings
from ucxx_build.settings.options import Use, options_of
from ucxx_build.settings.phases import all_phases, phase_names
from ucxx_build.tasks.declare import ALL_FLAGS, Call, Command, Flag, command

WITH_TESTS = Flag("Include the test phases.", switch=True)
# The sample has its own source, and the old script's variables are not meant for it.
DEMO_FLAGS = tuple(name for name in ALL_FLAGS if name not in ("source", "ref"))


def _run(
    settings: Settings,
    names: Sequence[str],
    *,
    dry: bool,
    phase_task: bool = False,
    only_plans: bool = False,
) -> int:
    from ucxx_build.plan.planner import make_plan
    from ucxx_build.run.results import exit_code
    from ucxx_build.tasks.execute import run_plan
    from ucxx_build.tasks.unused import check_flags_are_used

    plan = make_plan(settings, names, by_name=phase_task)
    check_flags_are_used(plan, settings, phase_task=phase_task)
    if dry or only_plans:
        from ucxx_build.tasks.preview import preview

        preview(plan, settings, dry=dry)
        return 0
    return exit_code(run_plan(plan, settings, phase_task=phase_task), own_code=phase_task)


@command("build", ALL_FLAGS)
def build(call: Call) -> int:
    """Build all five phases, or those that --only selects and what they need."""
    settings = call.settings
    names = phase_names(settings.phases)
    if (
        settings.origins.get("gpu") == "variable"
        and os.environ.get("UCXX_BUILD_IMAGE_KIND") == "conda"
    ):
        # The step "build" of a test job in UCX's pipeline, whose image cannot build wheels.
        names = [name for name in names if name.startswith("conda_")]
    return _run(settings, names, dry=call.dry)


@command("test", ALL_FLAGS)
def test(call: Call) -> int:
    """Run the checkout's test suites against the packages just built."""
    names = phase_names(call.settings.phases, builds=False, tests=True)
    return _run(call.settings, names, dry=call.dry)


@command("plan", ALL_FLAGS, test=WITH_TESTS)
def plan(call: Call) -> int:
    """Show the jobs, their order and why each would run. Runs nothing."""
    names = phase_names(call.settings.phases, tests=call.extra["test"])
    return _run(call.settings, names, dry=call.dry, only_plans=True)


@command("demo", DEMO_FLAGS, test=WITH_TESTS)
def demo(call: Call) -> int:
    """Build the sample project, with no registry and no checkout."""
    settings = for_sample(call.settings)
    return _run(settings, phase_names(settings.phases, tests=call.extra["test"]), dry=call.dry)


def for_sample(settings: Settings) -> Settings:
    """Flags count. Of a settings file that is there for UCXX, only what concerns the machine."""
    from ucxx_build.plan.paths import check_folders
    from ucxx_build.source.clones import sample_checkout

    named_file = settings.origins.get("config") == "flag"
    origins = {
        name: origin
        for name, origin in settings.origins.items()
        if origin == "flag"
        or (origin == "file" and (named_file or name in options_of(Settings, Use.DEMO)))
    }
    kept = {name: getattr(settings, name) for name in (*origins, "cache_dir")}
    own = dataclasses.replace(Settings(base="locked", origins=origins), **kept)
    check_folders(own)
    return dataclasses.replace(own, source=str(sample_checkout(own.cache_dir)), ref=None)


@command(
    "shell",
    ALL_FLAGS,
    job=Flag("A job id, or a phase that has one job.", positional=True),
    bare=Flag("Open at once, without the build tree or test environment.", switch=True),
)
def shell(call: Call) -> int:
    """Open a shell in a job's environment, or run the command after -- there."""
    from ucxx_build.tasks.preview import preview
    from ucxx_build.tasks.shell import open_shell, plan_for
    from ucxx_build.tasks.unused import check_flags_are_used

    planned = plan_for(call.settings, call.extra["job"])
    check_flags_are_used(planned, call.settings, phase_task=True)
    if call.dry:
        preview(planned, call.settings)
        return 0
    return open_shell(planned, call.settings, call.words, bare=bool(call.extra["bare"]))


shell.takes_words = True


def phase_task(name: str, summary: str) -> Command:
    def run(call: Call) -> int:
        return _run(call.settings, [name], dry=call.dry, phase_task=True)

    run.__doc__ = summary
    return command(name, ALL_FLAGS)(run)


TASKS = [build, test, plan, demo, shell]
TASKS += [phase_task(phase.name, phase.summary) for phase in all_phases().values() if phase.script]
