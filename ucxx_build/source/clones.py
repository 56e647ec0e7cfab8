"""Checkouts that the tool makes itself: of a URL or ref, and of the sample."""

import os
import shutil
from pathlib import Path

from ucxx_build.base.errors import UsageError
from ucxx_build.base.files import (
    digest_file,
    digest_value,
    first_free,
    holding,
    locked,
    partial_name,
    remove_tree,
)
from ucxx_build.base.resources import data
from ucxx_build.source.git import GitError, git, git_or_none

STAND_IN = "ucx"  # The folder of the sample that stands in for a UCX checkout.
SAMPLE_TAG = "v0.1.00a"
# The same commit on every machine, so that the sample's results can be shared too.
SAMPLE_COMMIT = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    **{
        f"GIT_{role}_{key}": value
        for role in ("AUTHOR", "COMMITTER")
        for key, value in {
            "NAME": "ucxx-build",
            "EMAIL": "",
            "DATE": "2026-01-01T00:00:00Z",
        }.items()
    },
}


def clone_at(source: str, ref: str | None, cache_dir: Path, *, of_ucx: bool = False) -> Path:
    """An up-to-date clone at `ref`, which no other run moves until the task ends."""
    folder = holding().enter_context(first_free(cache_dir / "sources" / digest_value(source)[:16]))
    for stale in folder.glob(".git/**/*.lock"):  # Left by a git that was killed.
        stale.unlink()
    git(folder, "init", "-q")
    fetch = ("fetch", "-q", "--force", "--prune", "--update-shallow", "--", source)
    try:
        git(folder, *fetch, "refs/heads/*:refs/remotes/origin/*", "refs/tags/*:refs/tags/*")
    except GitError as error:
        raise UsageError(
            f"{source} cannot be fetched: {error}\nCheck the address and your credentials."
        ) from None
    wanted = ref or "HEAD"
    names = [] if wanted.startswith("HEAD") else [f"refs/remotes/origin/{wanted}", wanted]
    commit = next(filter(None, (_commit(folder, name) for name in names)), None)
    if not commit and git_or_none(folder, *fetch, wanted) is not None:
        commit = _commit(folder, "FETCH_HEAD")
    if not commit:
        flag = "--ucx-ref" if of_ucx else "--ref"
        raise UsageError(f"{source} has no {wanted}.\nGive {flag} a branch, tag or commit.")
    git(folder, "-c", "core.autocrlf=false", "checkout", "-qf", "--detach", commit)
    git(folder, "clean", "-qffdx")
    git(folder, "config", "remote.origin.url", source)
    # UCX builds without its submodules, and an empty one gets a note.
    (git_or_none if of_ucx else git)(folder, "submodule", "update", "-q", "--init", "--recursive")
    return folder


def _commit(folder: Path, name: str) -> str | None:
    return git_or_none(folder, "rev-parse", "--verify", "--end-of-options", f"{name}^{{commit}}")


def copy_sample(target: Path, part: str = "") -> None:
    """Make `target` a tagged git repository of the sample, or of its part STAND_IN."""
    for name in _sample_files(part):
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(data("sample") / part / name, target / name)
    for arguments in (
        ("init", "-q", "--template=", "--initial-branch=main"),
        ("add", "-A"),
        ("commit", "-qm", "Add the sample"),
        ("tag", SAMPLE_TAG),
    ):
        git(target, *arguments, env=SAMPLE_COMMIT)


def sample_checkout(cache_dir: Path) -> Path:
    digest = digest_value({name: digest_file(data("sample") / name) for name in _sample_files()})
    folder = cache_dir / "sources" / f"sample-{digest[:12]}"
    with locked(folder.with_suffix(".lock")):
        if not (folder / ".git").is_dir():
            partial = partial_name(folder.parent)
            copy_sample(partial)
            remove_tree(folder)
            partial.rename(folder)
    return folder


def _sample_files(part: str = "") -> list[str]:
    top = data("sample") / part
    names = (path.relative_to(top) for path in top.rglob("*") if path.is_file())
    return sorted(str(n) for n in names if "__pycache__" not in n.parts and n.parts[0] != STAND_IN)
