"""Installs programs from conda-forge into a folder, with no conda and no root."""

import asyncio
import os
import shutil
import sys
from pathlib import Path

from jarvis_core.errors import JarvisError
from jarvis_core.files import locked


def install(prefix: Path, specs: list[str]) -> Path:
    """The `bin` folder of `prefix`, which is filled first unless an earlier call finished."""
    finished = prefix / ".finished"
    if finished.exists():
        return prefix / "bin"
    umask = os.umask(0o022)  # when root installs Postgres, another account runs it
    try:
        with locked(prefix.with_name(f"{prefix.name}.lock")):
            if not finished.exists():
                print(f"Fetching {', '.join(specs)} from conda-forge.", file=sys.stderr)
                shutil.rmtree(prefix, ignore_errors=True)
                asyncio.run(_fetch(prefix, specs))
                finished.touch()
    finally:
        os.umask(umask)
    return prefix / "bin"


async def _fetch(prefix: Path, specs: list[str]) -> None:
    import rattler

    downloads = prefix.parent / "downloads"
    try:
        records = await rattler.solve(
            ["conda-forge"],
            specs,
            gateway=rattler.Gateway(cache_dir=downloads / "index"),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(
            records,
            prefix,
            cache_dir=downloads / "packages",
            execute_link_scripts=False,
            show_progress=sys.stderr.isatty(),
        )
    except Exception as error:  # rattler's errors share no base class
        cause = str(error).strip().partition("\n")[0]
        raise JarvisError(
            f"Could not fetch {', '.join(specs)} from conda-forge: {cause}",
            "Check the network, or install it with the system's package manager.",
        ) from None
