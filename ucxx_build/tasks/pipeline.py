"""The task that writes Azure Pipelines stages."""

from pathlib import Path

from ucxx_build.base import console
from ucxx_build.base.errors import UsageError
from ucxx_build.settings.declared import Settings
from ucxx_build.settings.options import Use, options_of
from ucxx_build.tasks.declare import ALL_FLAGS, Call, Flag, command

NOT_FOR_JOBS = options_of(Settings, Use.NOT_IN_PIPELINE)
FLAGS = tuple(name for name in ALL_FLAGS if name not in (*NOT_FOR_JOBS, "ucx_prefix"))


@command(
    "pipeline",
    FLAGS,
    file=Flag("Write the template here instead of to standard output."),
    check=Flag("Fail if --file differs from the template. Writes nothing.", switch=True),
    ucx_prefix=Flag("Where jobs find UCX: a path on the agents, or from their build folder."),
)
def pipeline(call: Call) -> None:
    """Write the plan as a template of Azure Pipelines stages."""
    from ucxx_build.pipeline import template

    file, check, ucx_prefix = (call.extra[name] for name in ("file", "check", "ucx_prefix"))
    if file == "" or ucx_prefix == "":
        raise UsageError(f"{'--file' if file == '' else '--ucx-prefix'} is empty.\nGive a path.")
    if check and not file:
        raise UsageError("--check has nothing to compare.\nName the committed template in --file.")
    console.reserve_stdout()
    text = template.generate(call.settings, ucx_prefix)
    if not file:
        console.emit(text)
    elif check:
        template.compare(Path(file).expanduser(), text)
    else:
        template.write(Path(file).expanduser(), text, dry=call.dry)


TASKS = [pipeline]
