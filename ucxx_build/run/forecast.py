"""Which jobs the cache will serve, and why each of the others must run."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from ucxx_build.packages.read import PackageFile
from ucxx_build.plan.model import Job, Plan
from ucxx_build.run.cache import Hit, Miss, ResultCache
from ucxx_build.run.keys import Inputs, Key, Keys
from ucxx_build.run.spec import Environment
from ucxx_build.run.why import UP_TO_DATE, History


@dataclass(frozen=True)
class Verdict:
    key: Key
    hit: Hit | None
    reason: str


class Oracle:
    """The one place where `plan` and `build` decide whether a job runs."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.keys = Keys(plan)
        self.cache = ResultCache(plan.settings)
        self.history = History(plan)

    def judge(
        self, job: Job, environment: Environment, inputs: Inputs, pending: tuple[str, ...] = ()
    ) -> Verdict:
        key = self.keys.key(job, environment, inputs)
        usable = not (job.phase.is_test or self.plan.settings.force or pending)
        found = self.cache.find(key.digest) if usable else Miss()
        if isinstance(found, Hit):
            return Verdict(key, found, UP_TO_DATE)
        return Verdict(key, None, self.history.reason(job, key, found.reason, pending))

    def forecast(self, environment: Callable[[Job], Environment]) -> dict[str, Verdict]:
        verdicts: dict[str, Verdict] = {}
        made: dict[str, tuple[PackageFile, ...]] = {}
        for job in self.plan.jobs:
            pending = tuple(phase_of(need) for need in job.needs if need not in made)
            verdict = self.judge(job, environment(job), inputs_of(job, made), pending)
            verdicts[job.id] = verdict
            if verdict.hit:
                made[job.id] = verdict.hit.files
        return verdicts


def phase_of(job_id: str) -> str:
    return job_id.partition(":")[0]


def inputs_of(job: Job, made: Mapping[str, tuple[PackageFile, ...]]) -> Inputs:
    built = {phase_of(need): made[need] for need in job.needs if need in made}
    return built | {supplied.phase: supplied.files for supplied in job.supplied}
