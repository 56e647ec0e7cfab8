"""Solve one environment with py-rattler. Run as a script, by `first_use.py`.

It has a process of its own for the reasons given in `linker.py`. The request is JSON on standard
input, and the answer is the `package` list of a lock, as JSON on standard output.
"""

import asyncio
import json
import os
import sys
from pathlib import Path
from typing import Any

from rattler import Client, Gateway, GenericVirtualPackage, PackageName, Subdir, Version, solve
from rattler.package import BuildString


async def packages(request: dict[str, Any]) -> list[dict[str, Any]]:
    records = await solve(
        [request["channel"]],
        request["wanted"],
        gateway=Gateway(cache_dir=Path(request["cache"]), client=Client.default_client()),
        platforms=[Subdir(request["platform"]), Subdir("noarch")],
        virtual_packages=[
            GenericVirtualPackage(PackageName(name), Version(version), BuildString("0"))
            for name, version in request["virtual"].items()
        ],
    )
    return [
        {
            "name": record.name.normalized,
            "version": str(record.version),
            "dependencies": dict(wanted.partition(" ")[::2] for wanted in record.depends),
            "url": f"{record.subdir}/{record.file_name}",
            "hash": {"sha256": (record.sha256 or b"").hex()},
        }
        for record in sorted(records, key=lambda record: record.name.normalized)
    ]


def main() -> None:
    try:
        print(json.dumps(asyncio.run(packages(json.load(sys.stdin)))), flush=True)
    except Exception as error:  # py-rattler's errors share no base class.
        print(error, file=sys.stderr, flush=True)
        os._exit(1)
    # Its worker threads can crash an interpreter that is shutting down.
    os._exit(0)


if __name__ == "__main__":
    main()
