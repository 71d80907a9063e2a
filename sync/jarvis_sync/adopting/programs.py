"""The words by which a command is known, where a sentence does not call it one."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


MANAGERS = _words("npm pnpm yarn bun pip uv poetry pipenv conda")
# "Never use `x`" means the program only for these. `jest`, `prisma` or `go` may be a library.
ONLY_PROGRAMS = _words("""
    npm npx pnpm pnpx yarn bun bunx pip pip3 pipx pipenv poetry conda uv uvx python python3 sudo
    brew apt apt-get docker-compose kubectl terraform tofu helm ts-node easy_install virtualenv
    xcodebuild mvn gradle tsc rm
""")
PROGRAMS = ONLY_PROGRAMS | _words("""
    git gh glab hg svn jj node deno tsx vite vitest jest mocha eslint prettier biome turbo nx
    lerna changeset next playwright cypress prisma drizzle-kit supabase wrangler vercel netlify
    firebase fly flyctl heroku serverless sam cdk pulumi terragrunt ansible ansible-playbook aws
    gcloud gsutil az docker podman oc kustomize make cmake ninja bazel just task mise nix cargo
    rustup rustfmt go gofmt golangci-lint dotnet swift pod flutter dart expo eas mix bundle gem
    rails rake rspec php composer artisan pytest tox nox mypy pyright ruff black isort flake8
    pylint twine hatch pdm alembic django-admin dbt psql mysql mongosh sqlite3 redis-cli dropdb
    curl wget ssh scp rsync chmod chown kill killall pkill dd mkfs shutdown reboot systemctl sed
    awk mv cp ln bash sh zsh pre-commit lefthook buf protoc sqlc gradlew env printenv
""")
# Words that can follow a program outside backticks and still be part of the command.
SUBCOMMANDS = _words("""
    install add remove update upgrade publish deploy destroy apply delete push reset rebase
    stash clean checkout commit merge prune drop
""")
# Code that begins with one of these is not a command to guard.
KEYWORDS = _words("""
    import from export as any new await async return throw raise try catch except if for while
    let var const def class type use pub fn func select insert update delete drop alter create
    truncate the a cd echo print set source
""")
