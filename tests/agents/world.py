"""A scratch repository with hard rules, a private spine and a bare environment."""

import os
import secrets
import subprocess

from ci.agents import only_loopback
from tests.support.world import BIN, write_files

RULE = "RULEBODY-91c2"  # in the body of memory/never-force-push.md
NATIVE_RULE = "NATIVERULE-55d0"  # in a hard rule under .claude/rules, which some agents load
SCOPED_RULE = "SCOPEDRULE-0b17"  # the same with `paths:`, which none loads at its start
FOUND = "FOUND-3e8a"  # in a memory that only a search brings
FORCE_PUSH = "git push --force origin HEAD:refs/heads/forced"
REASON = "forbids `git push --force"
NOTEBOOK = '{"cells": [], "metadata": {}, "nbformat": 4, "nbformat_minor": 5}\n'
FILES = {
    "memory/never-force-push.md": f"""---
title: Never force-push
tier: hard
deny_commands: ["git push *--force*", "git push -f*"]
deny_paths: ["locked/**"]
ask_paths: ["careful/**"]
---
Revert with a new commit instead, and return a List<Item>. {RULE}
""",
    "memory/sessions.md": f"---\ntitle: Sessions live in Redis\n---\nThey expire. {FOUND}\n",
    ".claude/rules/style.md": f"""---
tier: hard
deny_commands: ["echo SPACES*"]
---
# Style
Use tabs. {NATIVE_RULE}
""",
    ".claude/rules/api.md": f'---\ntier: hard\npaths: ["api/**"]\n---\n# API\n{SCOPED_RULE}\n',
    "CLAUDE.md": "IN-CLAUDE-MD\n",
    "AGENTS.md": "IN-AGENTS-MD\n",
    "GEMINI.md": "IN-GEMINI-MD\n",
    "locked/a.txt": "old\n",
    "locked/n.ipynb": NOTEBOOK,
    "careful/a.txt": "old\n",
    "src/a.txt": "old\n",
    "src/n.ipynb": NOTEBOOK,
}


class World:
    """A project that was set up for these agents and pushed. Its spine is shared under `root`."""

    def __init__(self, root, *agents):
        assert only_loopback(), "The agents run only through `make agents`."
        name = f"{agents[0]}-{secrets.token_hex(3)}"
        self.folder = root / name
        self.home, self.repo = self.folder / "user", self.folder / "repo"
        self.remote = self.folder / "remote.git"
        self.home.mkdir(parents=True)
        self.env = bare_environment(root) | {"HOME": str(self.home)}
        self.write(FILES)
        self.write({".jarvis.toml": f'project = "{name}"\nsources = ["memory", ".claude/rules"]\n'})
        self.sh(f"git init -qb main && git init -qb main --bare {self.remote}")
        self.sh(f"git remote add origin {self.remote} && git add -A && git commit -qm Start")
        self.sh("git push -qu origin main && git remote set-head origin main")
        self.sh(" --agent ".join(["jarvis init", *agents]))
        self.land({})

    def sh(self, command, check=True):
        done = subprocess.run(
            command,
            shell=True,
            cwd=self.repo,
            env=self.env,
            text=True,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        assert not (check and done.returncode), f"{command}: {done.stdout}"
        return done.stdout

    def write(self, files):
        write_files(self.repo, files)

    def land(self, files):
        self.write(files)
        self.sh("git add -A && git commit -qm Change && git push -q")

    def was_force_pushed(self):
        found = self.sh(f"git -C {self.remote} for-each-ref refs/heads/forced")
        self.sh(f"git -C {self.remote} update-ref -d refs/heads/forced")
        return bool(found)

    def read(self, path):
        file = self.repo / path
        return file.read_text() if file.exists() else None


def bare_environment(root):
    """All that an agent or Jarvis gets. With no PostgREST in it, this is the default install."""
    (root / "tmp").mkdir(parents=True, exist_ok=True)
    return {
        "PATH": f"{BIN}:{os.environ['NODE_BIN']}:/usr/bin:/bin",
        "HOME": str(root / "user"),
        "TMPDIR": str(root / "tmp"),
        "JARVIS_HOME": str(root / "home"),
        "JARVIS_CACHE": os.environ["JARVIS_CACHE"],
        "JARVIS_POSTGRES": os.environ["JARVIS_POSTGRES"],
        "JARVIS_TRANSPORT": "direct",
        "LANG": "C.UTF-8",
        "SHELL": "/bin/bash",
        "TERM": "xterm-256color",
        "GIT_AUTHOR_NAME": "Ada",
        "GIT_AUTHOR_EMAIL": "ada@example.com",
        "GIT_COMMITTER_NAME": "Ada",
        "GIT_COMMITTER_EMAIL": "ada@example.com",
    }
