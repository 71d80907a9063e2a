"""Programs that run the rest of their line."""


class Wrapper:
    def __init__(
        self,
        valued: str = "",
        *,
        skips: int = 0,
        folder: str = "",
        line: str = "",
        after: str = "",
        unless: str = "",
        joins: bool = False,
        is_elsewhere: bool = False,
    ) -> None:
        self.valued = f"{valued} {folder} {line}"  # the options that take a value
        self.skips = skips  # operands before the command, such as the duration of `timeout`
        self.folder = folder  # options that say where the command runs
        self.line = line  # options whose value is a line for a shell
        self.after = after  # words after which the command starts; without one, there is none
        self.unless = unless  # options with which it runs nothing
        self.joins = joins  # whether it hands its operands to a shell as one line
        self.is_elsewhere = is_elsewhere  # in a container, whose files are not those here


SHELLS = ("sh", "bash", "zsh", "dash", "ksh", "ash", "fish", "su")
POWERSHELLS = ("pwsh", "powershell")

# Any other `tool run … -- command` or `tool exec … -- command` is a wrapper, such as those that
# supply secrets. With these programs, what follows `--` is only arguments.
TAKE_ARGUMENTS = (
    *("cargo", "npm", "pnpm", "yarn", "bun", "deno", "go", "dotnet", "bazel", "swift", "stack"),
    *("nix", "turbo", "nx", "git", "gh", "echo", "printf", "grep", "rg"),
)

# Git ignores an alias that has the name of a command. For any other word, the hook asks git.
GIT_COMMANDS = {
    *("add", "am", "apply", "archive", "bisect", "blame", "branch", "cat-file", "check-ignore"),
    *("checkout", "cherry-pick", "clean", "clone", "commit", "config", "describe", "diff"),
    *("diff-tree", "fetch", "for-each-ref", "format-patch", "gc", "grep", "help", "init", "log"),
    *("ls-files", "ls-remote", "ls-tree", "merge", "merge-base", "mv", "notes", "pull", "push"),
    *("rebase", "reflog", "remote", "reset", "restore", "rev-list", "rev-parse", "revert", "rm"),
    *("shortlog", "show", "show-ref", "stash", "status", "submodule", "switch", "symbolic-ref"),
    *("tag", "worktree"),
}

_PLAIN = (
    *("builtin", "nohup", "setsid", "busybox", "chronic", "unbuffer", "noglob", "winpty", "rlwrap"),
    *("cross-env", "corepack", "fakeroot", "torsocks", "proxychains", "proxychains4", "valgrind"),
    *("poetry run", "pipenv run", "pdm run", "hatch run", "rye run", "bundle exec", "devbox run"),
    *("pyenv exec", "rbenv exec", "nodenv exec", "asdf exec", "volta run", "railway run", "shx"),
    *("pnpm exec", "pnpm dlx", "yarn exec", "yarn dlx", "bunx", "bun x", "composer exec"),
)
_UV = "-p -w --python --with --from --project --package --extra --group --env-file --index"
_CONTAINER = (
    "-e -u -v -w -p -l -m -h --env --env-file --user --volume --workdir --publish --label --name "
    "--network --mount --platform --entrypoint --memory --cpus --add-host --pull --index --gpus"
)

WRAPPERS = {
    **dict.fromkeys(_PLAIN, Wrapper()),
    "sudo": Wrapper(
        "-u -g -h -p -C -R -T -U -r -t --user --group --host --prompt",
        folder="-D --chdir",
        unless="-l --list",
    ),
    "ssh-agent": Wrapper("-a -t"),
    "doas": Wrapper("-u -C"),
    "runuser": Wrapper("-u -g --user --group", line="-c --command"),
    "gosu": Wrapper(skips=1),
    "env": Wrapper("-u --unset", folder="-C --chdir", line="-S --split-string"),
    "command": Wrapper(unless="-v -V"),
    "exec": Wrapper("-a"),
    "time": Wrapper("-f -o --format --output"),
    "timeout": Wrapper("-k -s --kill-after --signal", skips=1),
    "flock": Wrapper("-w -E --timeout", skips=1, line="-c --command"),
    "nice": Wrapper("-n --adjustment"),
    "ionice": Wrapper("-c -n"),
    "taskset": Wrapper(skips=1),
    "chrt": Wrapper(skips=1),
    "stdbuf": Wrapper("-i -o -e"),
    "caffeinate": Wrapper("-t -w"),
    "arch": Wrapper("-arch"),
    "strace": Wrapper("-e -o -p -s -P"),
    "systemd-run": Wrapper("-p -u -E --property --unit --setenv"),
    "xvfb-run": Wrapper("-n -s -e -f --server-args"),
    "sshpass": Wrapper("-p -f -d"),
    "retry": Wrapper("-t -d --times --delay"),
    "script": Wrapper(skips=1, line="-c --command"),
    "watch": Wrapper("-n --interval", joins=True),
    "entr": Wrapper(),
    "watchexec": Wrapper("-e -w -i -f --exts --watch --ignore --filter", joins=True),
    **dict.fromkeys(("dotenv", "dotenv run"), Wrapper()),
    "env-cmd": Wrapper("-f -e --file --environments"),
    "envchain": Wrapper(skips=1),
    "envdir": Wrapper(skips=1),
    "direnv exec": Wrapper(skips=1),
    "sops exec-env": Wrapper(skips=1, joins=True),
    "aws-vault exec": Wrapper("-d --duration --region", skips=1),
    "mise x": Wrapper(after="--"),
    "nix develop": Wrapper(after="-c --command"),
    "nix shell": Wrapper(after="-c --command"),
    "nix-shell": Wrapper(after="--run --command", joins=True),
    "guix shell": Wrapper(after="--"),
    "devenv shell": Wrapper(),
    "flox activate": Wrapper(after="--"),
    "nvm exec": Wrapper(skips=1),
    "rustup run": Wrapper(skips=1),
    "npx": Wrapper("-p --package", line="-c --call"),
    "npm exec": Wrapper("-p -w --package --workspace", line="-c --call"),
    "uv run": Wrapper(_UV, folder="--directory"),
    "uvx": Wrapper(_UV, folder="--directory"),
    "pipx run": Wrapper("--spec --python"),
    "pixi run": Wrapper("-e --environment --manifest-path"),
    **dict.fromkeys(
        ("conda run", "mamba run", "micromamba run"),
        Wrapper("-n -p --name --prefix", folder="--cwd"),
    ),
    **dict.fromkeys(("python -m", "python3 -m"), Wrapper()),
    "git bisect run": Wrapper(),
    "git submodule foreach": Wrapper(joins=True),
    **{
        f"{program} {verb}": Wrapper(_CONTAINER, skips=1, is_elsewhere=True)
        for program in ("docker", "podman", "docker compose", "podman compose")
        for verb in ("run", "exec")
    },
    **dict.fromkeys(
        ("kubectl exec", "kubectl run", "oc exec"), Wrapper(after="--", is_elsewhere=True)
    ),
}
