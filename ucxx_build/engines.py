"""Finding Docker engines: DOCKER_HOST, contexts, the usual sockets, and [engines]."""

import functools
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ucxx_build import machine
from ucxx_build.errors import UsageError
from ucxx_build.files import read_json_or_empty
from ucxx_build.plan.settings import Settings

if TYPE_CHECKING:
    from docker import APIClient

CONNECT_SECONDS = 10
REQUEST_SECONDS = 600


@dataclass(frozen=True, eq=False)
class Engine:
    address: str  # as the user named it: a URL or a context
    url: str
    client: "APIClient"
    arch: str

    @functools.cached_property
    def info(self) -> dict[str, Any]:
        return dict(self.client.info())

    @property
    def sees_our_files(self) -> bool:
        """Not so for an engine in a virtual machine, or one whose socket is in our container."""
        outside = os.path.exists("/.dockerenv") and not os.path.exists(self.info["DockerRootDir"])
        same_name = self.info["Name"] == os.uname().nodename
        return self.url.startswith("unix://") and same_name and not outside

    @property
    def rootless(self) -> bool:
        return any("rootless" in option for option in self.info.get("SecurityOptions") or [])


@functools.cache
def connect(address: str) -> Engine:
    """The engine at a URL or context name. Raises UsageError if it does not answer."""
    import docker  # About 130 ms, which commands without an engine should not pay.
    from docker.utils import kwargs_from_env

    try:
        if "://" in address:
            url, tls = address, kwargs_from_env().get("tls")
        else:
            context = docker.ContextAPI.get_context(address)
            if context is None:
                raise UsageError(
                    f"There is no Docker context named {address}.\n"
                    "Name one from `docker context ls`, or a unix://, tcp:// or ssh:// URL."
                )
            url, tls = str(context.Host), context.TLSConfig
        client = docker.APIClient(
            url,
            tls=(url.startswith(("tcp", "https")) and tls) or False,
            timeout=CONNECT_SECONDS,
            use_ssh_client=url.startswith("ssh://"),
            max_pool_size=64,
        )
        arch = machine.normal_arch(client.version()["Arch"])
    except (docker.errors.DockerException, OSError, ValueError, KeyError) as error:
        fix = "Start it, point DOCKER_HOST or [engines] at another, or use --runner local."
        if "paramiko" in str(error):
            fix = "Install the ssh extra: pip install 'ucxx-build[ssh]'."
        raise UsageError(
            f"The Docker engine at {address} does not answer: {root_cause(error)}.\n{fix}"
        ) from None
    client.timeout = REQUEST_SECONDS
    return Engine(address, url, client, arch)


def root_cause(error: BaseException) -> str:
    """The SDK wraps a socket error in three others, of which only the innermost is readable."""
    if getattr(error, "explanation", None):
        return str(getattr(error, "explanation", "")).rstrip(".")
    while (inner := error.__cause__ or error.__context__) is not None:
        error = inner
    return (getattr(error, "strerror", None) or str(error) or type(error).__name__).rstrip(".")


def default_engine() -> Engine:
    """The engine that the docker command would use, or else a rootless or podman one."""
    failures = []
    for address in _candidates():
        socket = address.removeprefix("unix://")
        if socket != address and not os.path.exists(socket):
            continue
        try:
            return connect(address)
        except UsageError as error:
            failures.append(error)
    if failures:
        raise failures[0]
    raise UsageError(
        f"No Docker engine answers at {next(_candidates())}: there is no such socket.\n"
        "Start one, point DOCKER_HOST at another, or use --runner local."
    )


def _candidates() -> Iterator[str]:
    folder = Path(os.environ.get("DOCKER_CONFIG") or os.path.expanduser("~/.docker"))
    current = read_json_or_empty(folder / "config.json").get("currentContext")
    named = os.environ.get("DOCKER_HOST") or os.environ.get("DOCKER_CONTEXT") or current
    if named and named != "default":
        yield str(named)
        return
    runtime = os.environ.get("XDG_RUNTIME_DIR") or f"/run/user/{os.getuid()}"
    if os.environ.get("CONTAINER_HOST"):
        yield os.environ["CONTAINER_HOST"]
    yield "unix:///var/run/docker.sock"
    yield f"unix://{runtime}/docker.sock"
    yield f"unix://{runtime}/podman/podman.sock"
    yield "unix:///run/podman/podman.sock"


def engines_for(settings: Settings, arch: str) -> list[Engine]:
    """The engines that [engines] lists for an architecture, or else the default one."""
    listed = [connect(address) for address in settings.engines.get(arch, ())]
    for engine in listed or [default_engine()]:
        if engine.arch != arch:
            raise UsageError(
                f"{arch} needs an engine of its own: the one at {engine.address} is"
                f' {engine.arch}.\nName one in the settings: [engines] {arch} = "ssh://HOST".'
            )
    return listed or [default_engine()]
