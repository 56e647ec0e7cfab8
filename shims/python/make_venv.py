"""Make a venv that sees this Python's packages, so that a job's pip never writes to them."""

import importlib.util
import os
import shlex
import site
import sys
import venv
from pathlib import Path


def main(folder: Path) -> None:
    has_pip = importlib.util.find_spec("pip") is not None
    venv.create(folder, system_site_packages=True, symlinks=True, with_pip=not has_pip)
    (packages,) = folder.glob("lib/python*/site-packages")
    here = Path(__file__).parent
    # If this Python is itself a venv, the new one would see only the packages of its base.
    seen = [*site.getsitepackages(), site.getusersitepackages()]
    lines = [f"import site; site.addsitedir({path!r})" for path in seen if os.path.isdir(path)]
    lines.append("import ucxx_build_pip")
    (packages / "ucxx_build_pip.py").write_bytes((here / "ucxx_build_pip.py").read_bytes())
    (packages / "ucxx_build.pth").write_text("\n".join(lines) + "\n", encoding="utf-8")
    if has_pip:
        for name in ("pip", "pip3"):
            command = folder / "bin" / name
            python = shlex.quote(str(folder / "bin" / "python"))
            command.write_text(f'#!/bin/sh\nexec {python} -m pip "$@"\n', encoding="utf-8")
            command.chmod(0o755)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
