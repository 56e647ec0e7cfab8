"""A Plan together with the settings that its jobs on the agents must be given."""

from dataclasses import dataclass

from ucxx_build.plan.model import Plan
from ucxx_build.settings.declared import Settings


@dataclass(frozen=True, kw_only=True)
class PipelinePlan(Plan):
    settings: Settings
