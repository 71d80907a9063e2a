"""Variables set for the user's own database reach that one, and never the local spine."""

import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from jarvis_core.direct import database
from jarvis_core.errors import JarvisError
from tests.support.world import hard_rule, paths, write_files

# Each of these alone keeps libpq out of the local spine, or changes the session.
VARIABLES = {
    "PGSSLMODE": "verify-full",
    "PGREQUIRESSL": "1",
    "PGSSLROOTCERT": "system",
    "PGSSLNEGOTIATION": "direct",
    "PGGSSENCMODE": "require",
    "PGOPTIONS": "-c default_transaction_read_only=on",
    "PGSERVICE": "warehouse",
    "PGHOSTADDR": "no address,nor this",
    "PGTARGETSESSIONATTRS": "standby",
    "PGCHANNELBINDING": "require",
    "PGREQUIREAUTH": "gss",
    "PGTZ": "Asia/Tokyo",
    "PGDATESTYLE": "German",
}


def session(url):
    with database(url) as connection:
        names = ("timezone", "datestyle", "transaction_read_only")
        return [connection.execute(f"show {name}").fetchone()[0] for name in names]


@pytest.mark.parametrize("name", VARIABLES)
def test_a_variable_reaches_only_an_address_that_the_user_gave(spine, monkeypatch, name):
    local = spine.database_url("writer")
    plain = session(local)
    monkeypatch.setenv(name, VARIABLES[name])
    assert session(local) == plain
    assert subprocess.check_output(["printenv", name], text=True) == f"{VARIABLES[name]}\n"
    try:
        configured = session(f"{local}?application_name=mine")
    except JarvisError:
        configured = None
    assert configured != plain


def test_threads_that_connect_to_both_do_not_disturb_each_other(spine, monkeypatch):
    monkeypatch.setenv("PGTZ", "Asia/Tokyo")
    local = spine.database_url("writer")
    with ThreadPoolExecutor(6) as pool:
        zones = [each[0] for each in pool.map(session, [local, f"{local}?sslmode=disable"] * 15)]
    assert zones == ["UTC", "Asia/Tokyo"] * 15


def test_the_local_spine_works_among_another_databases_settings(laptop, closed_url):
    laptop.env |= VARIABLES | {"PGRST_DB_SCHEMAS": "public", "PGRST_SERVER_UNIX_SOCKET": "/no/such"}
    laptop.env |= dict.fromkeys(("http_proxy", "HTTP_PROXY", "ALL_PROXY"), closed_url)
    laptop.env |= dict.fromkeys(("no_proxy", "NO_PROXY"), "")
    repo = laptop.repository("shop", laptop.forge())
    repo.commit({"memory/a.md": hard_rule("A")})
    repo.push()
    # Jarvis starts this git, which starts the user's program.
    write_files(laptop.home, {"pack": 'echo "$PGSERVICE" > ~/seen; exec git-upload-pack "$@"'})
    repo.git("config", "remote.origin.uploadpack", f"sh {laptop.home}/pack")
    assert repo.jarvis("init")["transport"] == "postgrest"
    assert (laptop.home / "seen").read_text() == "warehouse\n"
    repo.jarvis("db", "backup", laptop.home / "backup")
    repo.jarvis("down", "--delete")
    laptop.env["JARVIS_TRANSPORT"] = "direct"
    repo.jarvis("db", "restore", laptop.home / "backup")
    assert paths(repo.jarvis("rules")) == ["memory/a.md"]
