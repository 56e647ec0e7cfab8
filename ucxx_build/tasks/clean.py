"""`clean`: prune the cache and remove what killed runs left. Nothing in use is touched."""

import contextlib
from pathlib import Path

from ucxx_build.base import files
from ucxx_build.base.console import say
from ucxx_build.base.errors import Failure
from ucxx_build.cache.folder import TAG, ours
from ucxx_build.cache.results import ResultCache
from ucxx_build.cache.shared.folder import FolderStore
from ucxx_build.engine import janitor
from ucxx_build.engine.connection import Engine, connect, default_engine
from ucxx_build.run.runners.container import LANE_LABEL, engine_errors, lane_id
from ucxx_build.settings.declared import MachineSettings, RunnerSettings, Settings
from ucxx_build.settings.shared_cache import REGISTRY


def clean(settings: Settings, *, everything: bool, dry: bool) -> None:
    root, cache = settings.work_root, settings.cache_dir
    engines = _engines(settings)
    with contextlib.ExitStack() as held:

        def is_free(lock: Path) -> bool:
            return held.enter_context(files.try_lock(lock))

        alone = (cache / TAG).exists() and is_free(cache / TAG)
        freed = ResultCache(settings).prune(everything=everything and alone, dry=dry)
        lanes = [path for path in ours(root, "lanes") if path.is_dir()]
        idle = [lane for lane in lanes if is_free(lane.with_name(f"{lane.name}.lock"))]
        doomed = [*ours(root, "kept"), *(lane if everything else lane / "job" for lane in idle)]
        if (root / "runs").is_dir():
            held.enter_context(files.locked(root / "runs"))
            doomed += filter(is_free, ours(root, "runs"))
        if everything and alone:
            for place in {root, cache.resolve()}:
                for area in ("toolchains", "images", "sources", "facts", "logs"):
                    doomed += ours(place, area)
        ids = set(map(lane_id, idle))
        containers = sum(_sweep(engine, ids, volumes=everything, dry=dry) for engine in engines)
        freed += sum(_remove(path, dry) for path in doomed)
    verb = "Would remove" if dry else "Removed"
    say(f"{verb} {freed / (1 << 20):.0f} MiB from {cache}, and {containers} leftover containers.")
    if everything and not alone:
        say("A run is using the cache, so its folders, the results and the toolchains stay.")
    if settings.shared_cache:
        _prune_shared(settings.shared_cache, settings, dry)


def _prune_shared(place: str, settings: MachineSettings, dry: bool) -> None:
    """Never wholly, even for --all: other machines depend on it."""
    if place.startswith(REGISTRY):
        say(f"{place} is left alone: a registry is pruned by its own retention rules.")
    elif not settings.shared_cache_write:
        say(f"{place} is left alone: give --shared-cache-write to prune it.")
    else:
        limits = settings.cache
        freed, kept = FolderStore(Path(place)).prune(
            max_size=limits.shared_size, max_age_hours=limits.max_age_hours, dry=dry
        )
        verb = "Would remove" if dry else "Removed"
        say(f"{verb} {freed / (1 << 20):.0f} MiB from {place}; {kept / (1 << 20):.0f} MiB stay.")


def _remove(path: Path, dry: bool) -> int:
    size = files.tree_size(path)
    if not dry:
        files.remove_tree(path)
    return size


def _engines(settings: RunnerSettings) -> list[Engine]:
    found = []
    with contextlib.suppress(Failure):
        found.append(default_engine())
    for address in dict.fromkeys(a for listed in settings.engines.values() for a in listed):
        try:
            found.append(connect(address))
        except Failure as error:
            say(f"Passed over: {str(error).splitlines()[0]}")
    return list(dict.fromkeys(found))


def _sweep(engine: Engine, idle: set[str], *, volumes: bool, dry: bool) -> int:
    """Only containers of this cache's idle lanes: any other may belong to a run that goes on."""
    with engine_errors(engine):
        listed = engine.client.containers(all=True, filters={"label": LANE_LABEL})
        left = [container for container in listed if container["Labels"][LANE_LABEL] in idle]
        for container in [] if dry else left:
            janitor.remove(engine, container["Id"])
        if volumes and not dry:
            for volume in engine.client.volumes({"label": LANE_LABEL})["Volumes"] or []:
                if volume["Labels"][LANE_LABEL] in idle:
                    engine.client.remove_volume(volume["Name"])
    return len(left)
