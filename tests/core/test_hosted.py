"""A team's spine: a Supabase-shaped database behind a gateway, more servers, and a replica."""

import json
import os
import re
import shutil
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from joserfc.jwk import ECKey

from jarvis_core.errors import NotAllowedError
from jarvis_core.local import cluster, gateway
from jarvis_core.local_state import usable_port
from jarvis_core.postgrest import PostgrestClient
from jarvis_sync.publishing.folder_source import sync_folder
from tests.mcp_readonly.serving import App, Session, issue, sent_back, server_machine, serving
from tests.support.certificates import self_signed
from tests.support.world import Machine, as_role, hard_rule, paths, write_files

SUPABASE = """
    create role anon; create role authenticated; create role service_role bypassrls;
    create role authenticator login noinherit password 'pw' in role anon, authenticated, service_role;
    alter role authenticator set statement_timeout = '8s';
    alter role authenticator set lock_timeout = '8s';
    create role postgres login createrole bypassrls password 'pw';
    grant create on database postgres to postgres;
    create schema extensions; grant usage on schema extensions to public;
    do $$ begin
        if exists (select from pg_available_extensions where name = 'vector') then
            create extension vector schema extensions;
        end if;
    end $$;
    alter default privileges for role postgres in schema public grant all on tables to anon, authenticated;
"""
TIMEOUTS = """
    create function api.timeouts() returns jsonb language sql
    return to_jsonb(current_setting('statement_timeout') || ' ' || current_setting('lock_timeout'));
    grant execute on function api.timeouts to jarvis_reader;
"""


@contextmanager
def postgrest(database_url, secret, token, **settings):
    port = usable_port(0)
    env = {
        "DB_URI": database_url,
        "DB_SCHEMAS": "api",
        "JWT_SECRET": secret,
        "SERVER_HOST": "127.0.0.1",
        "SERVER_PORT": port,
    }
    env = {f"PGRST_{name}": str(value) for name, value in (env | settings).items()}
    with subprocess.Popen(
        [os.environ["JARVIS_POSTGREST"]], env=env, stderr=subprocess.DEVNULL
    ) as process:
        try:
            client = PostgrestClient(f"http://127.0.0.1:{port}", token, "", 30)
            gateway.wait_until_ready(process, client)
            yield client
        finally:
            process.kill()


@contextmanager
def own_cluster(home, copy_of=None):
    """Roles belong to a cluster, so a database of another shape needs one to itself."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("JARVIS_HOME", str(home))
        state = cluster.plan()
        if copy_of:
            state = state._replace(passwords=copy_of.passwords)
            copying = ("-D", Path(state.directory, "data"), "-R", "-c", "fast", "--no-sync")
            copied = cluster._run(
                state, "pg_basebackup", *copying, "-d", copy_of.database_url("admin")
            )
            assert copied.returncode == 0, copied.stderr
        state = cluster.start(state)
    try:
        yield state
    finally:
        cluster.stop(state)
        shutil.rmtree(state.directory)


class Gateway(BaseHTTPRequestHandler):
    """As Supabase's: PostgREST under /rest/v1, for those who bring the apikey."""

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.seen.append(self.path)
        status, answer = 401, b'{"message": "No API key found in request"}'
        if self.path.startswith("/moved/"):
            status = 307
        elif self.headers["apikey"] == "sb_publishable_test":
            upstream = HTTPConnection(self.server.upstream)
            upstream.request("POST", self.path.removeprefix("/rest/v1"), body, dict(self.headers))
            with upstream.getresponse() as response:
                status, answer = response.status, response.read()
        self.send_response(status)
        self.send_header("Location", "/followed")
        self.end_headers()
        self.wfile.write(answer)

    def log_message(self, *arguments):
        pass


@contextmanager
def https_gateway(upstream, folder):
    context = self_signed(folder / "gateway.pem", "localhost")
    with ThreadingHTTPServer(("127.0.0.1", 0), Gateway) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        server.upstream, server.seen = upstream.url.removeprefix("http://"), []
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def test_from_an_empty_supabase_shaped_database_to_a_rule_on_a_laptop(tmp_path):
    owner, laptop = Machine(tmp_path / "owner"), Machine(tmp_path / "laptop")
    with ExitStack() as stack:
        state = stack.enter_context(own_cluster(tmp_path / "cluster"))
        with as_role(state.database_url("admin", "postgres")) as admin:
            admin.execute(SUPABASE)
        address = f"pw@127.0.0.1:{state.port}/postgres"
        key = ECKey.generate_key("P-256", {"kid": "imported"})
        owner.env |= {
            "JARVIS_DATABASE_URL": f"postgresql://postgres:{address}",
            "JARVIS_JWT_SECRET": json.dumps(key.as_dict(private=True)),
        }
        assert owner.jarvis("db", "migrate")["applied"]
        assert owner.jarvis("db", "contract", "--check") == []
        token = owner.jarvis("token", "create", "--name", "ada", "--role", "writer")["token"]
        with as_role(f"postgresql://postgres:{address}") as postgres:
            postgres.execute(TIMEOUTS)
        shape = {"DB_MAX_ROWS": 2, "DB_ANON_ROLE": "anon", "DB_SCHEMAS": "public,api"}
        api = stack.enter_context(
            postgrest(
                f"postgresql://authenticator:{address}",
                json.dumps(key.as_dict(private=False)),
                token,
                **shape,
            )
        )
        with pytest.raises(NotAllowedError):
            PostgrestClient(api.url, "", "", 30).call("projects")
        for role in ("reader", "agent", "writer"):
            made = owner.jarvis("token", "create", "--name", role, "--role", role)
            assert PostgrestClient(api.url, made["token"], "", 30).call("timeouts") == "1min 1min"

        # A second owner on the same server is told what it lacks.
        with as_role(state.database_url("admin", "postgres")) as admin:
            admin.execute("create role bo login createrole password 'pw'")
            admin.execute("create database second owner bo")
            second = {"JARVIS_DATABASE_URL": f"postgresql://bo:pw@127.0.0.1:{state.port}/second"}
            if admin.info.server_version >= 160000:
                refusal = " ".join(owner.fails("db", "migrate", env=second).split())
                admin.execute(re.search("`(grant .*)`", refusal)[1])
        assert owner.jarvis("db", "migrate", env=second)["applied"]

        front = stack.enter_context(https_gateway(api, tmp_path))
        url = f"https://localhost:{front.server_port}"
        connect = ("connect", "--token", token, "--apikey", "sb_publishable_test")
        assert "certificate" in laptop.fails(*connect, f"{url}/rest/v1", status=3)
        laptop.env["SSL_CERT_FILE"] = str(tmp_path / "gateway.pem")
        assert "certificate" in laptop.fails(
            *connect, url.replace("localhost", "127.0.0.1"), status=3
        )
        assert front.seen == []
        assert "redirects are not followed" in laptop.fails(*connect, f"{url}/moved")
        assert front.seen == ["/moved/rpc/status"]
        assert "No API key" in laptop.fails(*connect[:3], f"{url}/rest/v1")
        laptop.jarvis(*connect, f"{url}/rest/v1")

        repo = laptop.repository("shop", laptop.forge())
        repo.jarvis("init")
        repo.land({f"memory/{n}.md": hard_rule(f"Rule {n}") for n in range(5)})
        assert len(repo.jarvis("list")) == len(repo.jarvis("search", "rule")) == 5
        assert "Rule 4" in repo.context()


def test_a_second_postgrest_and_a_streaming_replica_serve_the_same_spine(
    spine, team, shop, tmp_path
):
    token, secret = shop.machine.env["JARVIS_TOKEN"], spine.jwt_secret
    with ExitStack() as stack:
        second = stack.enter_context(postgrest(spine.database_url("authenticator"), secret, token))
        standby = stack.enter_context(own_cluster(tmp_path / "standby", copy_of=spine))
        # A standby cannot LISTEN for schema changes.
        url = standby.database_url("authenticator")
        replica = stack.enter_context(postgrest(url, secret, token, DB_CHANNEL_ENABLED="false"))

        team.publish({"tags.md": hard_rule("Sign tags")}, client=second)
        assert paths(team.call("search", project="shop", query="tags")) == ["tags.md"]
        deadline = time.monotonic() + 60
        while paths(replica.call("search", project="shop", query="tags")) != ["tags.md"]:
            assert time.monotonic() < deadline
            time.sleep(0.05)
        shop.machine.env["JARVIS_URL"] = replica.url
        context = shop.startup(session_id="one")["hookSpecificOutput"]["additionalContext"]
        assert context == team.call("startup", project="shop", branch="main")["text"]
        for function in ("list", "rules", "log", "check", "graph", "notes", "handoff", "agents"):
            assert replica.call(function, project="shop") == second.call(function, project="shop")
        for function in ("show", "blame", "why", "impact"):
            about = {"project": "shop", "target": "tags"}
            assert replica.call(function, **about) == second.call(function, **about)
        assert paths(Session.in_process(replica)("search", query="tags")["results"]) == ["tags.md"]
        assert "only reads" in shop.fails("note", "add", "A note")


def test_two_postgrest_and_two_mcp_instances_can_take_any_request_in_turn(spine, team, shop):
    public, machine = "https://jarvis.example.com", server_machine(team)
    with ExitStack() as stack:
        url, writer = spine.database_url("authenticator"), team.token(person="ada")
        second = stack.enter_context(postgrest(url, spine.jwt_secret, writer))
        one, other = (
            stack.enter_context(serving(machine, "--public-url", public, url=address))
            for address in (spine.url, second.url)
        )

        folder = write_files(team.folder / "both", {f"{n}.md": f"Tag {n}" for n in range(50)})
        with ThreadPoolExecutor() as pool:
            reports = pool.map(
                lambda client: sync_folder(client, folder, "shop", shared=True),
                [team.writer, second],
            )
        assert sorted(report.added for report in reports) == [0, 50]

        # No step of a sign-in goes to the instance that took the one before.
        app, token = App(one), issue(team, name="bo")
        app.served = other
        browser = one.browser()
        page = other.consent_page(app.address())
        request = re.search(r'name="request" value="([^"]+)"', page.text)[1]
        form = {"request": request, "decision": "allow", "token": token}
        code = sent_back(browser.post("/sign-in", data=form, headers={"Origin": public}))["code"]
        issued = dict(app.exchange(code))
        app.served = one
        access = app.refresh(issued)["access_token"]
        for instance in (one, other):
            assert paths(instance.session(access)("search", query="friday")["results"]) == [
                "freeze.md"
            ]

        team.owner.call("revoke_principal", name="bo", workspace=team.name)
        assert not any(each.admits(key) for each in (one, other) for key in (token, access))
