"""Which jobs the cache will serve, and why each of the others must run."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from ucxx_build.cache.keys import Inputs, Key, Keys
from ucxx_build.cache.results import Hit, Miss, ResultCache
from ucxx_build.cache.why import UP_TO_DATE, History
from ucxx_build.packages.read import PackageFile
from ucxx_build.plan.model import Job, Plan
from ucxx_build.spec.environment import Environment


@dataclass(frozen=True)
class Decision:
    key: Key
    hit: Hit | None
    reason: str


class CacheLookup:
    """The one place where `plan` and `build` decide whether a job runs."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.keys = Keys(plan)
        self.cache = ResultCache(plan.settings)
        self.history = History(plan)

    def judge(
        self, job: Job, environment: Environment, inputs: Inputs, pending: tuple[str, ...] = ()
    ) -> Decision:
        key = self.keys.key(job, environment, inputs)
        usable = not (job.phase.is_test or self.plan.settings.force or pending)
        found = self.cache.find(key.digest) if usable else Miss()
        if isinstance(found, Hit):
            return Decision(key, found, UP_TO_DATE)
        return Decision(key, None, self.history.reason(job, key, found.reason, pending))

    def forecast(self, environment: Callable[[Job], Environment]) -> dict[str, Decision]:
        decisions: dict[str, Decision] = {}
        made: dict[str, tuple[PackageFile, ...]] = {}
        for job in self.plan.jobs:
            pending = tuple(phase_of(need) for need in job.needs if need not in made)
            decision = self.judge(job, environment(job), inputs_of(job, made), pending)
            decisions[job.id] = decision
            if decision.hit:
                made[job.id] = decision.hit.files
        return decisions


def phase_of(job_id: str) -> str:
    return job_id.partition(":")[0]


def inputs_of(job: Job, made: Mapping[str, tuple[PackageFile, ...]]) -> Inputs:
    built = {phase_of(need): made[need] for need in job.needs if need in made}
    return built | {supplied.phase: supplied.files for supplied in job.supplied}
