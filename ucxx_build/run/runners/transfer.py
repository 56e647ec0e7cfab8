"""Moving a job to an engine that shares no files with this machine, and its results back."""

import shutil
import tarfile
import tempfile
from pathlib import Path, PurePosixPath
from typing import IO

from ucxx_build.base.errors import Failure
from ucxx_build.engine.connection import Engine
from ucxx_build.run.runners.interface import Launch


def upload(
    engine: Engine, container: str, spec: Launch, folder: PurePosixPath, owner: tuple[int, int]
) -> None:
    def owned(member: tarfile.TarInfo) -> tarfile.TarInfo:
        member.uid, member.gid = owner
        member.uname = member.gname = ""
        return member

    with tempfile.TemporaryFile(dir=spec.lane) as file:
        with tarfile.open(fileobj=file, mode="w") as archive:
            # A new volume belongs to root until this entry says otherwise.
            archive.add(spec.lane, str(folder.parent), recursive=False, filter=owned)
            archive.add(spec.lane / "job", str(folder), filter=owned)
            for mount in spec.mounts:
                archive.add(mount.source.resolve(), str(mount.target or mount.source), filter=owned)
        file.seek(0)
        engine.client.put_archive(container, "/", file)


def download(engine: Engine, container: str, folder: PurePosixPath, into: Path) -> None:
    chunks, _ = engine.client.get_archive(container, str(folder))
    with tempfile.TemporaryFile(dir=into) as file:
        file.writelines(chunks)
        file.seek(0)
        unpack(file, into, folder.name)


def unpack(file: IO[bytes], into: Path, top: str) -> None:
    """Take only plain files, and only those under `top`: no link is ever made or followed."""
    try:
        with tarfile.open(fileobj=file, mode="r:") as archive:
            for member in archive:
                parts = PurePosixPath(member.name).parts
                if parts[:1] != (top,) or ".." in parts or "\0" in member.name:
                    raise tarfile.TarError(f"{member.name!r} is outside {top}/")
                content = archive.extractfile(member) if member.isreg() and parts[1:] else None
                if content:
                    target = into.joinpath(*parts)
                    target.parent.mkdir(parents=True, exist_ok=True)
                    with target.open("wb") as copy:
                        shutil.copyfileobj(content, copy)
    except tarfile.TarError as error:
        raise Failure(
            f"The engine sent an unusable archive: {error}.\nRun the job again."
        ) from None
