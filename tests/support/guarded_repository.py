"""A repository with guarded files, and the guards' answer to a line in it."""

import json
import os
import shutil
import subprocess
from pathlib import Path

from jarvis_hooks.guarding.command_line_actions import Actions
from jarvis_hooks.guarding.guards import Guards
from jarvis_hooks.offline import rule_guards

STATED = json.loads((Path(__file__).with_name("guard-lines.json")).read_text())
COMMANDS = [
    *STATED["guards"]["deny_commands"],
    *("*drop database*", "gh pr merge*", "aws s3 rm *", "kubectl rollout undo*"),
    *("gh pr create *--body *Generated with*", "rm -rf $HOME*", "rm -rf ~"),
]
GUARDS = [
    {"decision": "deny", "on": on, "glob": glob, "title": "Rule", "path": "rule.md"}
    for on, globs in (("commands", COMMANDS), ("paths", STATED["guards"]["deny_paths"]))
    for glob in globs
]
COMMITTED = {
    ".gitignore": ".env\n*.pyc\n",
    ".env.example": "A=\n",
    "migrations/001.sql": "create table users;\n",
    "migrations/002.sql": "create view v;\n",
    "src/a.py": "import os, users\n",
    "docs/query.sql": "select 1;\n",
    "template/migrations/001.sql": "other\n",
    "template/docs/a.md": "a\n",
    "list.txt": "src/a.py\nmigrations/001.sql\n",
    "message.txt": "Fix\n\nCo-Authored-By: A\n",
    "migration.diff": "--- a/migrations/002.sql\n+++ b/migrations/002.sql\n@@ -1 +1 @@\n-create view v;\n+x\n",
}


class Sample:
    def __init__(self, root):
        self.root = root

    def run(self, *command):
        """Temporary files and the home folder are beside the repository."""
        env = {"PATH": os.environ["PATH"], "CLAUDE_PROJECT_DIR": str(self.root)}
        env |= dict.fromkeys(("HOME", "TMPDIR"), str(self.root.parent))
        env |= {
            f"GIT_{who}_{what}": "a"
            for who in ("AUTHOR", "COMMITTER")
            for what in ("NAME", "EMAIL")
        }
        return subprocess.run(
            command, cwd=self.root, env=env, input="", capture_output=True, text=True, timeout=60
        )

    def git(self, *arguments):
        done = self.run("git", *arguments)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def copy(self, folder):
        return Sample(shutil.copytree(self.root, folder / "shop"))

    def guarded_files(self):
        paths = [self.root / ".env", *self.root.glob("migrations/**/*")]
        return {path: path.read_bytes() for path in paths if path.is_file()}

    def decision(self, line, read=Actions.add_line, guards=GUARDS):
        actions, root = Actions(), str(self.root)
        read(actions, line, root)
        objection = Guards(root, guards).objection(actions, [root])
        return objection and objection.decision


def rule(path="rule.md", **keys):
    """The guards that a hard rule with these frontmatter keys has."""
    document = {"title": "Rule", "description": "", "body": "", "guards": keys}
    return rule_guards.of(path, document)
