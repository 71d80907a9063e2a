import io
import json
import os
import secrets
import subprocess
import sys
from contextlib import contextmanager, redirect_stdout
from functools import cache
from pathlib import Path

import psycopg
import pytest

from jarvis_core import tokens
from jarvis_core.direct import DirectClient
from jarvis_core.postgrest import PostgrestClient
from jarvis_sync.publishing.folder_source import sync_folder

BIN = Path(sys.executable).parent


def memory(body="Some text.", **keys):
    lines = [f"{key}: {value}" for key, value in keys.items()]
    return "\n".join(["---", *lines, "---", body, ""] if keys else [body, ""])


def hard_rule(title, body=None, **keys):
    return memory(body or f"{title}.", title=title, tier="hard", type="rule", **keys)


def paths(memories):
    return [each["path"] for each in memories]


def write_files(folder, files):
    """None deletes a file."""
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if content is None:
            path.unlink()
        else:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


@cache
def _session(url):
    """One connection for all tests, since a new one takes longer than most of their statements."""
    return psycopg.connect(url, autocommit=True, prepare_threshold=None)


class Team:
    """A workspace of its own on the shared spine, which keeps tests apart as it does teams."""

    def __init__(self, spine, folder):
        self.spine, self.folder = spine, folder
        self.name = f"team-{secrets.token_hex(4)}"
        self.owner = DirectClient(spine.database_url("owner"), 60, as_owner=True)
        self.sql("select api.create_workspace(%s)", self.name)
        [(self.id,)] = self.sql("select id from jarvis.workspaces where name = %s", self.name)
        self.writer = self.client("writer", name="laptop", person="ada")
        self.call = self.writer.call

    def sql(self, statement, *parameters):
        cursor = _session(self.spine.database_url("owner")).execute(statement, parameters or None)
        return cursor.fetchall() if cursor.description else None

    def principal(self, role, name=None, person=None):
        name = name or f"{role}-{secrets.token_hex(3)}"
        [(made,)] = self.sql(
            "select api.create_principal(%s, %s, %s, %s)", name, role, person, self.name
        )
        return made["id"]

    def token(self, role="writer", name=None, person=None):
        return tokens.sign(self.spine.jwt_secret, self.principal(role, name, person), role)

    def client(self, role="writer", name=None, person=None):
        return PostgrestClient(self.spine.url, self.token(role, name, person), "", 60)

    def login(self, role="writer", person=None):
        """The address of a new SQL login in this workspace."""
        login = f"login_{secrets.token_hex(4)}"
        self.sql(f"create role {login} login password 'pw' in role jarvis_{role}")
        row = (login, self.id, self.principal(role, person=person))
        self.sql("insert into jarvis.logins values (%s, %s, %s)", *row)
        return f"postgresql://{login}:pw@127.0.0.1:{self.spine.port}/jarvis"

    def publish(self, files, project="shop", client=None, source="notes", shared=True):
        """Change files in a plain folder and sync it: the quick way to have memories."""
        folder = write_files(self.folder / "folders" / project / source, files)
        client = client or self.writer
        return sync_folder(client, folder, project, name=source, shared=shared, allow_empty=True)

    def machine(self, role="writer", name=None, person=None, transport="postgrest"):
        machine = Machine(self.folder / f"machine-{secrets.token_hex(3)}")
        if transport == "direct":
            machine.env["JARVIS_DATABASE_URL"] = self.login(role, person)
        else:
            machine.env["JARVIS_URL"] = self.spine.url
            machine.env["JARVIS_TOKEN"] = self.token(role, name, person)
        return machine

    def fingerprint(self):
        """Every row of this workspace with the transaction that wrote it: any write changes it."""
        tables = self.sql(
            """select attrelid::regclass::text from pg_attribute join pg_class on oid = attrelid
               where attname = 'workspace_id' and relkind = 'r'"""
        )
        query = " union all ".join(
            f"select '{table}', t.xmin::text, t::text from {table} t where workspace_id = {self.id}"
            for (table,) in tables
        )
        return sorted(self.sql(query))


class Machine:
    """A home folder and an environment, in which commands run as a user's would."""

    def __init__(self, home):
        self.home = home
        home.mkdir(parents=True)
        self.env = {
            **os.environ,
            "HOME": str(home),
            "JARVIS_HOME": str(home / "jarvis"),
            "JARVIS_CATCH_UP": "no",
            "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}",
        }

    def run(self, *command, cwd=None, stdin="", env=None, check=True):
        done = subprocess.run(
            [str(word) for word in command],
            cwd=cwd or self.home,
            env=self.env | (env or {}),
            input=stdin,
            capture_output=True,
            text=True,
            timeout=180,
        )
        assert "Traceback" not in done.stderr, done.stderr
        assert "bug in Jarvis" not in done.stderr, (self.home / "jarvis/crash.log").read_text()
        assert not check or done.returncode == 0, f"{command}\n{done.stdout}\n{done.stderr}"
        return done

    def jarvis(self, *arguments, **options):
        return json.loads(self.run("jarvis", *arguments, "--json", **options).stdout)

    def fails(self, *arguments, status=1, **options):
        """What a command says as it fails with this exit status."""
        done = self.run("jarvis", *arguments, check=False, **options)
        assert done.returncode == status, f"{done.stdout}\n{done.stderr}"
        return done.stderr

    def forge(self, name="forge"):
        path = self.home / f"{name}.git"
        self.run("git", "init", "-q", "--bare", "-b", "main", path)
        return path

    def repository(self, name="shop", remote=None):
        self.run("git", "init", "-q", "-b", "main", self.home / name)
        clone = Clone(self, self.home / name, remote)
        if remote:
            clone.git("remote", "add", "origin", remote)
        return clone

    def clone(self, remote, name="shop"):
        self.run("git", "clone", "-q", remote, self.home / name)
        return Clone(self, self.home / name, remote)


class Clone:
    def __init__(self, machine, root, remote):
        self.machine, self.root, self.remote = machine, root, remote

    def run(self, *command, **options):
        return self.machine.run(*command, **{"cwd": self.root, **options})

    def jarvis(self, *arguments, **options):
        return self.machine.jarvis(*arguments, **{"cwd": self.root, **options})

    def fails(self, *arguments, **options):
        return self.machine.fails(*arguments, **{"cwd": self.root, **options})

    @contextmanager
    def inside(self):
        """This process takes the folder and the environment that a command would have here."""
        with pytest.MonkeyPatch.context() as patch, redirect_stdout(io.StringIO()):
            patch.chdir(self.root)
            for name, value in self.machine.env.items():
                patch.setenv(name, value)
            yield

    def git(self, *arguments, **options):
        return self.run("git", *arguments, **options).stdout.strip()

    def commit(self, files=None, author="Ada", date=None):
        write_files(self.root, files or {})
        self.git("add", "-A")
        env = {"GIT_AUTHOR_NAME": author}
        if date:
            env |= {"GIT_AUTHOR_DATE": date, "GIT_COMMITTER_DATE": date}
        self.git("commit", "-q", "--allow-empty", "-m", f"Change {secrets.token_hex(2)}", env=env)
        return self.git("rev-parse", "HEAD")

    def worktree(self, name, *options):
        """Another worktree of this clone; by default on a new branch of that name."""
        root = self.machine.home / name
        self.git("worktree", "add", "-q", *(options or ("-b", name)), root)
        return Clone(self.machine, root, self.remote)

    def push(self, *arguments, check=True):
        return self.run("git", "push", *(arguments or ("origin", "HEAD")), check=check)

    def land(self, files=None, **options):
        """Commit and push; returns what the push printed."""
        self.commit(files, **options)
        return self.push().stderr

    def startup(self, *arguments, **event):
        """The hook's answer, or None if it printed nothing."""
        stdin = json.dumps({"cwd": str(self.root), "hook_event_name": "SessionStart", **event})
        printed = self.machine.run(
            "jarvis", "hook", "session-start", *arguments, stdin=stdin
        ).stdout
        return json.loads(printed) if printed else None

    def context(self, *arguments, **event):
        answer = self.startup(*arguments, **event)
        return answer["hookSpecificOutput"]["additionalContext"] if answer else ""

    def guard(self, command, **event):
        """What the guard hook decides on a shell command: "deny", "ask" or None."""
        event = {
            "cwd": str(self.root),
            "tool_name": "Bash",
            "tool_input": {"command": command},
        } | event
        printed = self.run("jarvis", "hook", "pre-tool-use", stdin=json.dumps(event)).stdout
        return json.loads(printed)["hookSpecificOutput"]["permissionDecision"] if printed else None

    def files(self):
        """Everything that `init` might touch: the working tree, the hooks and git's settings."""
        found = {}
        for path in self.root.rglob("*"):
            name = path.relative_to(self.root).as_posix()
            if not name.startswith(".git/") or name.startswith((".git/hooks", ".git/config")):
                found[name] = path.is_file() and (path.read_bytes(), path.stat().st_mode)
        return found


@contextmanager
def as_role(url, role=None):
    with psycopg.connect(url, autocommit=True) as connection:
        if role:
            connection.execute(f"set role {role}")
        yield connection
