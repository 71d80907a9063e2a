"""Programs that change the files which their arguments name."""

_ALL, _NONE, _FIRST, _SECOND, _REST = slice(None), slice(0), slice(1), slice(1, 2), slice(1, None)


class Writer:
    def __init__(
        self,
        valued: str = "",
        *,
        operands: slice = _ALL,
        when: str = "",
        unless: str = "",
        script: str = "",
        outputs: str = "",
        removes: bool = False,
    ) -> None:
        self.valued = f"{valued} {script} {outputs}"  # the options that take a value
        self.operands = operands  # those that it changes
        self.when = when  # it changes its operands only with one of these options
        self.unless = unless  # options with which it changes nothing
        self.script = script  # options without which the first operand is a script
        self.outputs = outputs  # options that name a file to write
        self.removes = removes


def _output(options: str, valued: str = "") -> Writer:
    return Writer(valued, operands=_NONE, outputs=options)


# With any program that is not listed, these options name a file to write.
USUAL_OUTPUTS = "--output --output-file --output-dir --out --outfile --out-file --outdir --out-dir"

_CONFIG = "--config --ignore-path --exclude --extend-exclude --ignore-pattern --stdin-filename"
_CHECKS = "--check --diff --check-only --dry-run"

FORMATTERS = {
    "prettier": Writer(f"{_CONFIG} --plugin --parser", when="-w --write"),
    **dict.fromkeys(("eslint", "stylelint", "markdownlint"), Writer(f"{_CONFIG} -c", when="--fix")),
    "biome": Writer("--config-path", operands=_REST, when="--write --fix --apply"),
    "ruff format": Writer(_CONFIG, unless=_CHECKS),
    "ruff check": Writer(_CONFIG, when="--fix --fix-only", unless="--diff", outputs="-o"),
    "black": Writer(f"{_CONFIG} -l -t -c", unless=_CHECKS),
    "isort": Writer("-s --skip --settings-path --profile", unless=f"{_CHECKS} -c -d"),
    **dict.fromkeys(
        ("autopep8", "autoflake", "yapf", "docformatter", "clang-format", "swift-format"),
        Writer(f"{_CONFIG} -style", when="-i --in-place"),
    ),
    **dict.fromkeys(
        ("gofmt", "gofumpt", "goimports", "shfmt", "buf format", "codespell", "typos"),
        Writer(f"{_CONFIG} -i -r --skip", when="-w --write --write-changes"),
    ),
    **dict.fromkeys(
        ("rustfmt", "stylua", "mdformat", "pyupgrade", "deno fmt", "dprint fmt", "taplo fmt"),
        Writer(f"{_CONFIG} --config-path --edition", unless=_CHECKS),
    ),
    **dict.fromkeys(("sqlfluff fix", "sqlfluff format", "sqlfmt"), Writer(_CONFIG, unless=_CHECKS)),
    **dict.fromkeys(("terraform fmt", "tofu fmt"), Writer(unless="-check -write")),
    **dict.fromkeys(("go fmt", "mix format"), Writer(unless="--check-formatted")),
    "rubocop": Writer("-c --config", when="-a -A -x --autocorrect --autocorrect-all"),
    "pg_format": Writer("-c", when="-i --inplace", outputs="-o --output"),
    "sql-formatter": Writer("-c -l --config", when="--fix", outputs="-o --output"),
    "rimraf": Writer(removes=True),
}

WRITERS = {
    **FORMATTERS,
    **dict.fromkeys(("rm", "rmdir", "unlink", "trash", "trash-put"), Writer(removes=True)),
    "shred": Writer("-n -s", removes=True),
    **dict.fromkeys(("tee", "sponge"), Writer()),
    "touch": Writer("-r -d -t --reference --date"),
    "truncate": Writer("-r -s --reference --size"),
    "fallocate": Writer("-l -o"),
    **dict.fromkeys(("dos2unix", "unix2dos"), Writer(unless="-i --info")),
    **dict.fromkeys(("ed", "ex", "vi", "vim", "nvim", "nano"), Writer("-c -p -u -S", unless="-R")),
    "sed": Writer("-l -i?", when="-i --in-place", script="-e -f --expression --file"),
    "perl": Writer("-I -M -m -F? -i?", when="-i", script="-e -E"),
    "ruby": Writer("-I -r -F? -i?", when="-i", script="-e"),
    "awk": Writer("-F -v -i --include", when="-i --include", script="-f -e --file --source"),
    **dict.fromkeys(
        ("yq", "yq e", "yq eval", "yq eval-all"),
        Writer("-o -p -I", when="-i --inplace --in-place", script="--from-file --expression"),
    ),
    "sd": Writer("-f -n", operands=slice(2, None), unless="-p --preview"),
    "rename": Writer(unless="-n --no-act --dry-run", script="-e -E", removes=True),
    "sops": Writer("--config", when="-i --in-place", outputs="--output"),
    "uniq": Writer("-f -s -w", operands=_SECOND),
    "xxd": Writer("-c -g -l -s", operands=_SECOND),
    "split": Writer("-a -b -l -n -C", operands=_SECOND),
    "zip": Writer("-x -i -P", operands=_FIRST),
    "sort": _output("-o --output", "-k -t -S -T"),
    **dict.fromkeys(
        ("shuf", "iconv", "base64", "gpg", "age", "pandoc", "cc", "gcc", "g++", "clang", "psql"),
        _output("-o --output"),
    ),
    **dict.fromkeys(("go build", "git archive", "git format-patch"), _output("-o --output")),
    **dict.fromkeys(("pip-compile", "uv export", "uv pip"), _output("-o --output-file")),
    **dict.fromkeys(("pg_dump", "pg_dumpall", "pg_restore"), _output("-f --file")),
    "mysqldump": _output("-r --result-file", "-u -h -p?"),
    "openssl": _output("-out -keyout"),
    "git merge-file": Writer("-L", operands=_FIRST, unless="-p --stdout"),
    "git clone": Writer("-b -o -c --branch --depth --origin --reference", operands=_SECOND),
    **dict.fromkeys(("echo", "printf", "grep", "rg"), Writer(operands=_NONE)),
}

# These programs need code of their own. The value is the module of `programs` that has it, which is
# imported at first use.
MODULES = {
    **dict.fromkeys(("cp", "mv", "ln", "install", "git mv", "rsync", "scp", "docker cp"), "copies"),
    **dict.fromkeys(("dd", "curl", "wget", "tar", "unzip"), "transfers"),
    **dict.fromkeys(("gzip", "gunzip", "bzip2", "bunzip2", "xz", "unxz"), "transfers"),
    **dict.fromkeys(("patch", "git apply", "git am", "apply_patch"), "patches"),
    **{f"git {verb}": "git" for verb in ("checkout", "restore", "stash", "reset", "clean", "rm")},
}
