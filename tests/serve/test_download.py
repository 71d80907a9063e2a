import pytest

from jarvis_core.errors import JarvisError
from jarvis_serve import download
from tests.support.loopback import release_page


@pytest.fixture
def cache(tmp_path, monkeypatch, closed_url):
    monkeypatch.setenv("JARVIS_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("JARVIS_POSTGREST_RELEASES", closed_url)
    return tmp_path / "cache"


def test_a_download_is_run_only_if_its_hash_is_right(cache, tmp_path, monkeypatch):
    program = f"#!/bin/sh\ntouch {tmp_path}/ran\n"
    with release_page(program) as (url, release):
        monkeypatch.setenv("JARVIS_POSTGREST_RELEASES", url)
        for pinned in download.PINNED.values():
            with pytest.raises(JarvisError, match=f"is {release.sha256}, but .* {pinned.sha256}"):
                download.install(pinned)
        assert not cache.exists()
        assert not (tmp_path / "ran").exists()
        assert download.install(release) == cache / "bin/postgrest"
    assert (cache / "bin/postgrest").read_text() == program
    assert (tmp_path / "ran").exists()


def test_a_program_that_does_not_run_is_not_installed(cache, monkeypatch):
    with release_page("#!/bin/sh\nexit 1\n") as (url, release):
        monkeypatch.setenv("JARVIS_POSTGREST_RELEASES", url)
        with pytest.raises(JarvisError, match="does not run"):
            download.install(release)
    assert not list(cache.glob("bin/postgrest*"))


def test_a_failed_download_says_why_and_names_the_other_ways(cache, monkeypatch):
    with release_page("") as (url, release):
        with pytest.raises(JarvisError, match=r"cannot be downloaded: .*refused.*brew install"):
            download.install(release)
        monkeypatch.setenv("JARVIS_POSTGREST_RELEASES", url.replace("//", "//bo:hunter2@") + "/no")
        with pytest.raises(JarvisError, match=f"^{url}/no/v1/postgrest-v1-test.tar.xz .*HTTP 404"):
            download.install(release)


def test_a_mac_is_sent_to_homebrew(monkeypatch):
    monkeypatch.setattr("sys.platform", "darwin")
    assert "--fetch-postgrest" not in download.how_to_get_it()
    with pytest.raises(JarvisError, match="brew install postgrest"):
        download.for_this_machine()
