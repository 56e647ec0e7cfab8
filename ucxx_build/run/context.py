"""What the jobs of one run have in common."""

from collections.abc import Callable
from dataclasses import dataclass

from ucxx_build.cache.forecast import CacheLookup
from ucxx_build.plan.model import Job, Plan
from ucxx_build.run.places import Places
from ucxx_build.run.reporter import Reporter
from ucxx_build.run.runners.interface import Runner
from ucxx_build.run.workspace import Workspaces
from ucxx_build.settings.declared import RunSettings
from ucxx_build.spec.environment import Environment


@dataclass(frozen=True, kw_only=True)
class Run:
    plan: Plan
    settings: RunSettings
    runner: Runner
    places: Places
    lookup: CacheLookup
    workspaces: Workspaces
    reporter: Reporter
    reproduce: Callable[[Job, Environment, str | None], str]  # With a name, for that case alone.
    is_experiment: bool = False  # It leaves no trace in what the next ordinary run says or keeps.
