"""The table of RAPIDS releases, and the image that a slice needs."""

import dataclasses
import tomllib
from dataclasses import dataclass

from ucxx_build.base.errors import UsageError
from ucxx_build.base.resources import data, frozen
from ucxx_build.settings.declared import RunnerSettings


@dataclass(frozen=True, kw_only=True)
class Release:
    name: str
    cuda: tuple[str, ...]
    python: tuple[str, ...]
    default_py: str
    pr_conda_cuda: tuple[str, ...]
    pr_wheel_cuda: tuple[str, ...]
    conda_base: str
    wheel_base: str

    def pr_cuda(self, kind: str) -> tuple[str, ...]:
        return self.pr_conda_cuda if kind == "conda" else self.pr_wheel_cuda


@dataclass(frozen=True, kw_only=True)
class ImageSpec:
    """One derived image. What the image does not depend on is None; so is a locked base."""

    kind: str
    release: str | None
    cuda: str | None
    py: str | None
    arch: str
    base: str | None
    tag: str


def releases(settings: RunnerSettings) -> dict[str, Release]:
    """The table with the user's additions. A new release inherits from the one before it."""
    shipped = tomllib.loads((data("dockers") / "releases.toml").read_text(encoding="utf-8"))
    table = {name: Release(name=name, **frozen(row)) for name, row in shipped["releases"].items()}
    for name, extra in sorted(settings.releases.items()):
        given = {key: value for key, value in dataclasses.asdict(extra).items() if value}
        before = table[max((known for known in table if known <= name), default=min(table))]
        if extra.cuda:
            newest = tuple({v.split(".")[0]: v for v in sorted(extra.cuda)}.values())
            for key in ("pr_conda_cuda", "pr_wheel_cuda"):
                if not set(getattr(before, key)) <= set(extra.cuda):
                    given.setdefault(key, newest)
        if extra.python and before.default_py not in extra.python:
            given.setdefault("default_py", extra.python[0])
        table[name] = dataclasses.replace(before, name=name, **given)
    return dict(sorted(table.items()))


def unknown_release(name: str) -> UsageError:
    return UsageError(
        f"RAPIDS {name} is not in the image table.\n"
        f'Add [releases."{name}"] to the settings, with its cuda and python lists.'
    )


def image_for(
    settings: RunnerSettings, release: Release, kind: str, *, arch: str, cuda: str, py: str
) -> ImageSpec:
    """Raises UsageError where RAPIDS publishes no such base."""
    wheel = kind == "wheel"
    if settings.base == "locked":
        tag = f"ucxx-build-wheel:locked-py{py}" if wheel else "ucxx-build-conda:locked"
        return ImageSpec(
            kind=kind, release=None, cuda=None, py=py if wheel else None, arch=arch, base=None,
            tag=tag,
        )  # fmt: skip
    images = settings.images
    if wheel and not images.wheel_base and (cuda not in release.cuda or py not in release.python):
        raise UsageError(
            f"RAPIDS {release.name} has no ci-wheel image for CUDA {cuda} and Python {py}.\n"
            f"It has CUDA {', '.join(release.cuda)} and Python {', '.join(release.python)}."
            f' Choose among those, or extend [releases."{release.name}"] in the settings.'
        )
    fields = {"release": release.name}
    if wheel:
        fields |= {"cuda": cuda, "cuda_major": cuda.split(".")[0], "py": py}
    base = (images.wheel_base or release.wheel_base) if wheel else images.conda_base
    return ImageSpec(
        kind=kind,
        release=release.name,
        cuda=fields.get("cuda"),
        py=fields.get("py"),
        arch=arch,
        base=_fill(base or release.conda_base, fields),
        tag=_fill(images.wheel_tag if wheel else images.conda_tag, fields),
    )


def _fill(pattern: str, fields: dict[str, str]) -> str:
    name = pattern
    for key, value in fields.items():
        name = name.replace(f"{{{key}}}", value)
    if "{" in name or "}" in name:
        known = ", ".join(f"{{{key}}}" for key in fields)
        raise UsageError(f"The image name {pattern} has an unknown field.\nUse only {known}.")
    return name
