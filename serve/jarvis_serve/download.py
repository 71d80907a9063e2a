"""Fetches PostgREST's own release. Nothing of it is unpacked or run until its hash is right."""

import hashlib
import io
import platform
import subprocess
import sys
import tarfile
from pathlib import Path
from typing import NamedTuple

import httpx2

from jarvis_core import settings
from jarvis_core.errors import JarvisError
from jarvis_core.files import locked, write_atomically
from jarvis_core.local.gateway import HOW_TO_INSTALL

_LARGEST = 100 << 20


class Release(NamedTuple):
    version: str
    build: str
    sha256: str

    @property
    def url(self) -> str:
        folder = f"{settings.get('postgrest_releases').rstrip('/')}/{self.version}"
        return f"{folder}/postgrest-{self.version}-{self.build}.tar.xz"


PINNED = {
    ("linux", "x86_64"): Release(
        "v16.6",
        "linux-static-x86-64",
        "335ea29f00145705fb569b1268b9c8e53d062f8f6f9188192e92ea3781d2dca1",
    ),
    ("linux", "aarch64"): Release(
        "v16.6",
        "linux-static-aarch64",
        "bceeb740e954da0163d9f05fee4355b24af45522ecf9099aacb396400ea8852d",
    ),
}


def how_to_get_it() -> str:
    is_offered = (sys.platform, platform.machine()) in PINNED
    fetching = "`jarvis serve --fetch-postgrest` downloads its makers' release. " * is_offered
    return fetching + HOW_TO_INSTALL


def for_this_machine() -> Release:
    if release := PINNED.get((sys.platform, platform.machine())):
        return release
    raise JarvisError(
        f"--fetch-postgrest has no release for {platform.system()} on {platform.machine()}.",
        HOW_TO_INSTALL,
    )


def install(release: Release) -> Path:
    """Puts the program into the cache's `bin`, where the local spine finds it too."""
    archive = _downloaded(release.url)
    if (found := hashlib.sha256(archive).hexdigest()) != release.sha256:
        raise JarvisError(
            f"The download's SHA-256 is {found}, but that of PostgREST {release.version} is "
            f"{release.sha256}. Nothing was installed.",
            HOW_TO_INSTALL,
        )
    binary = settings.cache() / "bin" / "postgrest"
    # A program that does not run here would take the local spine down, so it is tried first.
    untried = binary.with_name("postgrest.untried")
    with locked(binary.with_name(".lock")):
        write_atomically(untried, _unpacked(archive), mode=0o755, durable=True)
        try:
            subprocess.run([untried, "--version"], capture_output=True, check=True, timeout=60)
        except (OSError, subprocess.SubprocessError) as error:
            untried.unlink()
            raise JarvisError(
                f"PostgREST {release.version} does not run in {binary.parent}: {error}",
                HOW_TO_INSTALL,
            ) from None
        return untried.replace(binary)


def _downloaded(url: str) -> bytes:
    archive = bytearray()
    try:
        with httpx2.stream("GET", url, follow_redirects=True, timeout=30) as response:
            if response.status_code != 200:
                raise _failed(url, f"HTTP {response.status_code}")
            for chunk in response.iter_bytes():
                archive += chunk
                if len(archive) > _LARGEST:
                    raise _failed(url, f"it is larger than {_LARGEST >> 20} MB")
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        raise _failed(url, str(error).rstrip(".") or "no answer") from None
    return bytes(archive)


def _unpacked(archive: bytes) -> bytes:
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        for member in files:
            if Path(member.name).name == "postgrest" and (program := files.extractfile(member)):
                return program.read()
    raise JarvisError("The release holds no file named postgrest.", HOW_TO_INSTALL)


def _failed(url: str, cause: str) -> JarvisError:
    return JarvisError(f"{_without_login(url)} cannot be downloaded: {cause}.", HOW_TO_INSTALL)


def _without_login(url: str) -> str:
    """A mirror's address may hold a password."""
    scheme, slashes, rest = url.partition("://")
    return scheme + slashes + rest.rpartition("@")[2]
