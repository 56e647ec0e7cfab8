"""Which jobs the cache will serve, and why each of the others must run."""

import dataclasses
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from ucxx_build.cache.interfaces import Interfaces
from ucxx_build.cache.keys import Key, key_of
from ucxx_build.cache.results import Hit, Miss, ResultCache
from ucxx_build.cache.why import LastBuilds
from ucxx_build.plan.model import Inputs, Job, Plan, Product
from ucxx_build.settings.declared import JobSettings
from ucxx_build.settings.phases import UCX
from ucxx_build.spec.environment import Environment
from ucxx_build.spec.job import Describer, JobSpec

UCX_NOT_HERE = "decided once the UCX in the shared cache is here"


@dataclass(frozen=True)
class Decision:
    spec: JobSpec
    key: Key
    hit: Hit | None
    reason: str


class CacheLookup:
    """The one place where `plan` and `build` decide whether a job runs."""

    def __init__(self, plan: Plan, settings: JobSettings, *, download: bool = True) -> None:
        self.plan = plan
        self.force = settings.force
        self.describer = Describer(plan, settings)
        self.cache = ResultCache(settings, (job.env for job in plan.jobs))
        self.download = download
        self.history = LastBuilds(plan, settings)
        self.interfaces = Interfaces(settings.cache_dir, exact=settings.release)

    def read_supplied(self) -> None:
        """Do now what `decide` would have to do first with the inputs that the caller brought."""
        for job in (job for job in self.plan.jobs if job.supplied and not job.needs):
            self.interfaces.digests(job.phase, self.describer.describe(job, inputs_of(job, {})))

    def decide(
        self, job: Job, environment: Environment, inputs: Inputs, pending: tuple[str, ...] = ()
    ) -> Decision:
        spec = self.describer.describe(job, inputs)
        key = key_of(job.phase, spec, environment, self.interfaces.digests(job.phase, spec))
        usable = not (job.phase.is_test or self.force or pending)
        found = self.cache.find(key.digest, download=self.download) if usable else Miss()
        if isinstance(found, Hit):
            is_local, found = not found.shared, self._checked(job, spec, found)
            if is_local and isinstance(found, Miss):  # Another machine may have built it again.
                other = self.cache.find(key.digest, download=self.download, local=False)
                found = self._checked(job, spec, other) if isinstance(other, Hit) else found
        if isinstance(found, Hit):
            return Decision(spec, key, found, self.history.reason_to_reuse(found.manifest))
        return Decision(spec, key, None, self.history.reason(job, key, found.reason, pending))

    def _checked(self, job: Job, spec: JobSpec, hit: Hit) -> Hit | Miss:
        """The same key means the same interfaces. The libraries behind them may be others."""
        changed = self.interfaces.changed(job.phase, spec, hit.manifest)
        for name in changed:
            if objection := self.interfaces.objection(name, spec, hit.manifest, hit.files):
                return Miss(f"{self.history.title(name)} changed, {objection}")
        manifest = dataclasses.replace(hit.manifest, checked_against=changed)
        return dataclasses.replace(hit, manifest=manifest)

    def forecast(self, environment: Callable[[Job], Environment]) -> dict[str, Decision]:
        decisions: dict[str, Decision] = {}
        made: dict[str, Product] = {}
        elsewhere: set[str] = set()  # A UCX that was not downloaded, and what waits only for it.
        for job in self.plan.jobs:
            pending = tuple(need.partition(":")[0] for need in job.needs if need not in made)
            decision = self.decide(job, environment(job), inputs_of(job, made), pending)
            if pending and elsewhere.issuperset(set(job.needs) - made.keys()):
                elsewhere.add(job.id)
                if not job.phase.is_test:
                    decision = dataclasses.replace(decision, reason=UCX_NOT_HERE)
            decisions[job.id] = decision
            if decision.hit and job.phase.name == UCX and not self._is_here(decision.hit):
                elsewhere.add(job.id)
            elif decision.hit:
                made[job.id] = Product(job.phase.name, decision.hit.files, decision.hit.manifest)
        return decisions

    def _is_here(self, hit: Hit) -> bool:
        return self.download or not hit.shared


def inputs_of(job: Job, made: Mapping[str, Product | None]) -> Inputs:
    products = (*(made.get(need) for need in job.needs), *job.supplied)
    return {product.phase: product for product in products if product}
