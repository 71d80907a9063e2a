"""Programs that can be called in more ways than a guard would list."""

ALIASES = {
    "docker-compose": "docker compose",
    "podman-compose": "podman compose",
    "gsed": "sed",
    "gawk": "awk",
    "gtar": "tar",
    "bsdtar": "tar",
    "gfind": "find",
    "fdfind": "fd",
    "gtimeout": "timeout",
    "egrep": "grep -E",
    "fgrep": "grep -F",
}

_COMPOSE = "-f -p --file --project-name --profile --env-file --project-directory --progress --ansi"
_KUBERNETES = "-n -s --namespace --context --kubeconfig --cluster --user --server --as --token"

# Commands whose options may come before their subcommand, each with the options that take a value.
# `gh *` stands for every subcommand of gh that has subcommands of its own.
SUBCOMMANDS = {
    "git": "-C -c --git-dir --work-tree --namespace --config-env",
    "git remote": "",
    "git submodule": "",
    "gh": "-R --repo",
    "gh *": "",
    "glab": "-R --repo",
    "glab *": "",
    "docker": "-H -c -l --host --context --config --log-level",
    "docker compose": _COMPOSE,
    "docker buildx": "--builder",
    "docker stack": "--orchestrator",
    "podman": "-c --connection --url --root --log-level",
    "podman compose": _COMPOSE,
    **dict.fromkeys(("kubectl", "oc"), _KUBERNETES),
    **{f"kubectl {group}": "" for group in ("rollout", "config", "set", "auth", "delete")},
    "helm": "-n --namespace --kube-context --kubeconfig",
    **dict.fromkeys(("terraform", "tofu", "terragrunt"), ""),
    "pulumi": "-C -s --cwd --stack",
    "pulumi stack": "",
    "aws": "--profile --region --output --endpoint-url --query --color --ca-bundle",
    "aws *": "",
    "gcloud": "--project --account --configuration --format --verbosity --region --zone",
    "gcloud *": "",
    "gsutil": "-o -h -u -i",
    "cdk": "-a -c --app --context --profile",
    "npm": "-w -C --workspace --prefix --registry --loglevel --userconfig",
    "npm run": "",
    "pnpm": "-C -F --dir --filter",
    "pnpm run": "",
    "yarn": "--cwd",
    "bun": "-F --cwd --filter",
    "cargo": "-C -Z --config --color",
    "go": "-C",
    "uv": "--directory --project --config-file --cache-dir --color",
    "poetry": "-C -P --directory --project",
    "alembic": "-c -n -x --config --name",
    "make": "-C -f -I -j? --directory --file",
    "just": "-d -f --working-directory --justfile",
    "dotenv": "-e -f -v -c? --file",
    "systemctl": "-H -M --host --machine",
}

# Those of the options above that say where the program runs.
FOLDER_OPTIONS = {
    "git": "-C --work-tree",
    "go": "-C",
    "pnpm": "-C --dir",
    "yarn": "--cwd",
    "bun": "--cwd",
    "uv": "--directory",
    "poetry": "-C --directory",
    **dict.fromkeys(("terraform", "tofu"), "-chdir"),
}
