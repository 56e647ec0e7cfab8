"""From settings and a checkout to the jobs that must run."""

import dataclasses
from collections.abc import Sequence
from fnmatch import fnmatchcase

from ucxx_build.base.errors import UsageError, refuse, suggest
from ucxx_build.base.limits import JOBS
from ucxx_build.plan import inputs, sampling
from ucxx_build.plan.matrix import Matrix, too_many_jobs
from ucxx_build.plan.model import Job, Plan, Slice, Supplied, job_id
from ucxx_build.plan.paths import check_folders
from ucxx_build.plan.releases import release_of
from ucxx_build.settings.declared import Settings
from ucxx_build.settings.phases import Phase, all_phases
from ucxx_build.settings.tables import AXES, PhaseSettings
from ucxx_build.source.checkout import Checkout, open_checkout
from ucxx_build.source.scripts import NO_GPU_MARK

Target = tuple[Phase, Slice]


def make_plan(settings: Settings, names: Sequence[str]) -> Plan:
    """The jobs of the named phases, with what they need.

    A phase that cannot run is left out with its reason; if nothing remains, that is an error.
    """
    check_folders(settings)
    return plan_checkout(settings, open_checkout(settings), names)


def plan_checkout(settings: Settings, checkout: Checkout, names: Sequence[str]) -> Plan:
    return _Planner(settings, checkout).plan(names)


def matches(job: str, pattern: str) -> bool:
    """A glob of job ids. A bare phase name stands for all of its jobs."""
    phase, colon, rest = pattern.partition(":")
    pattern = phase.replace("-", "_") + colon + rest if "[" not in phase else pattern
    return fnmatchcase(job, pattern) or job.partition(":")[0] == pattern


class _Planner:
    def __init__(self, settings: Settings, checkout: Checkout) -> None:
        self.settings = settings
        self.checkout = checkout
        self.phases = _phases_of(checkout)
        self.release, guessed = release_of(checkout, settings)
        self.matrix = Matrix(settings, self.release)
        self.left_out: dict[str, str] = {}
        self.notes = [*checkout.notes, *([f"warning: {guessed}"] if guessed else [])]
        self.problems: list[str] = []
        self.jobs: dict[str, Job] = {}
        self.targets: dict[str, Target] = {}
        self.inputs = self._inputs_in("inputs")
        self.staged = self._inputs_in("phase_output")

    def plan(self, names: Sequence[str]) -> Plan:
        self.targets = self._select(self._candidates(names))
        if not self.targets:
            raise UsageError("\n".join(f"{what}: {why}" for what, why in self.left_out.items()))
        for phase, where in self.targets.values():
            self._add(phase, where)
        refuse(self.problems)
        self._check_inputs_are_used()
        order = list(self.phases)
        return Plan(
            settings=self.settings,
            checkout=self.checkout,
            phases=self.phases,
            release=self.release,
            jobs=tuple(sorted(self.jobs.values(), key=lambda job: order.index(job.phase.name))),
            left_out=self.left_out,
            notes=tuple(self.notes),
        )

    def _inputs_in(self, setting: str) -> inputs.InputFolder | None:
        folder = getattr(self.settings, setting)
        return inputs.InputFolder(folder, self.checkout, self.settings) if folder else None

    def _candidates(self, names: Sequence[str]) -> dict[str, Target]:
        for name in names:
            if name not in self.phases:
                lacking = all_phases()[name]
                instead = self.phases.get(lacking.else_built_by)
                self.left_out[name] = f"this checkout has no {lacking.script}." + (
                    f" Its {instead.name} builds those packages." if instead else ""
                )
        phases = [self.phases[name] for name in names if name in self.phases]
        found = {job_id(p, s): (p, s) for p in phases for s in self.matrix.slices(p)}
        if len(found) > JOBS:
            raise too_many_jobs()
        return self._sampled(found, phases) if self.settings.sample else found

    def _sampled(self, found: dict[str, Target], phases: list[Phase]) -> dict[str, Target]:
        def cell(where: Slice) -> sampling.Cell:
            return tuple(where.name.rsplit("_", 2))

        def part(phase: Phase, whole: sampling.Cell) -> sampling.Cell:
            return tuple(v for axis, v in zip(AXES, whole, strict=True) if axis in phase.varies)

        cells = {cell(where) for phase in phases for where in self.matrix.combinations(phase)}
        chosen = sampling.pick(cells, self.settings.sample or 0, self.settings.seed)
        missed = [" with ".join(pair) for pair in sampling.uncovered(cells, chosen)]
        self.notes.append(
            f"Sampled {len(chosen)} of {len(cells)} slices with seed {self.settings.seed}. "
            + (f"Not covered: {', '.join(missed)}." if missed else "Every pair is covered.")
        )
        kept = {(phase.name, part(phase, one)) for phase in phases for one in chosen}
        return {i: (p, s) for i, (p, s) in found.items() if (p.name, part(p, cell(s))) in kept}

    def _select(self, found: dict[str, Target]) -> dict[str, Target]:
        only = self.settings.only
        refuse(
            f"--only {pattern} matches no job. {suggest(pattern, list(found)[:40])}"
            for pattern in only
            if found and not any(matches(job, pattern) for job in found)
        )
        selected = {}
        for job, (phase, where) in found.items():
            if only and not any(matches(job, pattern) for pattern in only):
                continue
            if phase.needs_gpu and not where.gpu:
                self.left_out[job] = "this suite needs a GPU. Give --gpu on a machine with one."
            else:
                selected[job] = (phase, where)
        return selected

    def _add(self, phase: Phase, where: Slice) -> str:
        this = job_id(phase, where)
        if this in self.jobs:
            return this
        needs, supplied = [], []
        for name in phase.needs:
            try:
                source = self._source_of(name, phase, where)
            except UsageError as error:
                self.problems.append(str(error))
                continue
            if isinstance(source, Supplied):
                supplied.append(source)
            else:
                needs.append(source)
        settings = self.settings
        own = settings.phases.get(phase.name, PhaseSettings())
        flagged = settings.timeout if settings.origins.get("timeout") == "flag" else None
        known = (known.reason for known in settings.known_failures if matches(this, known.job))
        self.jobs[this] = Job(
            phase=phase,
            slice=where,
            needs=tuple(needs),
            supplied=tuple(supplied),
            asked_for=this in self.targets,
            timeout=flagged or own.timeout or settings.timeout or phase.timeout,
            env={**settings.env, **own.env},
            known_failure=next(known, None),
        )
        return this

    def _source_of(self, name: str, phase: Phase, where: Slice) -> str | Supplied:
        """The job that builds what `phase` needs, or the packages that were supplied instead."""
        this = job_id(phase, where)
        if name not in self.phases:
            raise UsageError(f"{this} needs {name}, but there is no {all_phases()[name].script}.")
        need = self.phases[name]
        made_at = self.matrix.producer(need, phase, where)
        if job_id(need, made_at) not in self.targets:
            for place in (self.inputs, self.staged if need.image == "conda" else None):
                found = place.find(need, where, this) if place else None
                if found:
                    return found
            if self.settings.no_deps:
                place = self.inputs or (self.staged if need.image == "conda" else None)
                raise UsageError(
                    f"{inputs.wanted(need, where, this)}\n"
                    + (f"{place.folder} holds none" if place else "None was supplied")
                    + f", and --no-deps forbids building it.\n{inputs.fix(need, made_at)}"
                )
        return self._add(need, made_at)

    def _check_inputs_are_used(self) -> None:
        """InputFolder that serve no job are a mistake, which building afresh would hide."""
        if not self.inputs or any(job.supplied for job in self.jobs.values()):
            return
        folder = self.inputs.folder
        for job in self.jobs.values():
            for need in (self.jobs[name] for name in job.needs if name not in self.targets):
                found = "holds none" if folder.is_dir() else "is not a folder"
                raise UsageError(
                    f"{inputs.wanted(need.phase, job.slice, job.id)}\n"
                    f"{folder} {found}.\n{inputs.fix(need.phase, need.slice)}"
                )
        if self.settings.origins.get("inputs") == "flag":
            self.notes.append(f"No job takes anything from {folder}.")


def _phases_of(checkout: Checkout) -> dict[str, Phase]:
    """The phases that have a script here. Where one lacks it, another may do its work."""
    phases = {n: p for n, p in all_phases().items() if p.script in checkout.files}
    for lacking in all_phases().values():
        if lacking.name in phases or lacking.else_built_by not in phases:
            continue
        host = phases[lacking.else_built_by]
        phases[host.name] = dataclasses.replace(
            host,
            packages=host.packages + lacking.packages,
            downloads=host.downloads + lacking.downloads,
            varies=tuple(axis for axis in AXES if axis in host.varies + lacking.varies),
            hidden=tuple(path for path in host.hidden if path in lacking.hidden),
            typical_seconds=host.typical_seconds + lacking.typical_seconds,
        )
        for name, phase in phases.items():
            needs = (host.name if need == lacking.name else need for need in phase.needs)
            phases[name] = dataclasses.replace(phase, needs=tuple(dict.fromkeys(needs)))
    for name, phase in phases.items():
        if phase.needs_gpu and NO_GPU_MARK in checkout.files[phase.script].text():
            phases[name] = dataclasses.replace(phase, needs_gpu=False)
    return phases
