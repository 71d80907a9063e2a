"""This machine's settings: the environment first, then `config.json` in the Jarvis home."""

import json
import os
from pathlib import Path

from jarvis_core import limits, places, tie
from jarvis_core.errors import JarvisError
from jarvis_core.files import locked, write_atomically
from jarvis_core.light_typing import Any, NamedTuple


class Setting(NamedTuple):
    about: str
    default: str = ""
    choices: tuple[str, ...] = ()
    secret: bool = False
    per_clone: bool = False  # `config --here` may set it for one repository


SETTINGS = {
    "url": Setting("The PostgREST address of a remote spine"),
    "token": Setting("The token for that address", secret=True),
    "apikey": Setting("The gateway's key, for Supabase", secret=True),
    "database_url": Setting("A Postgres address: the direct transport, or the owner", secret=True),
    "jwt_secret": Setting("What a remote PostgREST checks tokens with (owner only)", secret=True),
    "allow_http": Setting("Send the token unencrypted beyond loopback", "no", ("yes", "no")),
    "timeout": Setting("Seconds that a command waits for an answer", "15"),
    "catch_up": Setting("Sync in the background when an agent starts", "yes", ("yes", "no")),
    "recall": Setting(
        "Hand agents memories unasked", "yes", ("yes", "files", "no"), per_clone=True
    ),
    "language": Setting("The language that agents answer in, such as Spanish", per_clone=True),
    "persona": Setting(
        "The manner that agents take", "", ("concise", "pair", "mentor", "reviewer"), per_clone=True
    ),
    "remind_after": Setting(
        "Remind an agent to save after this long, such as 30m", "off", per_clone=True
    ),
    "semantic": Setting("The MCP server searches by meaning too", "no", ("yes", "no")),
    "model": Setting("The embedding model: a hub name or a folder", "Xenova/all-MiniLM-L6-v2"),
    "transport": Setting("How the local spine is reached", "auto", ("auto", "direct")),
    "relay": Setting("Keep direct connections open between commands", "yes", ("yes", "no")),
    "postgrest": Setting("The PostgREST binary for the local spine"),
    "postgrest_releases": Setting(
        "Where `serve --fetch-postgrest` downloads from",
        "https://github.com/PostgREST/postgrest/releases/download",
    ),
    "authenticator_database_url": Setting(
        "A Postgres address of jarvis_authenticator, for `serve`", secret=True
    ),
    "postgres": Setting("The Postgres bin folder that a new local spine is made with"),
    "oauth_token": Setting("The token with which `mcp --http` keeps OAuth state", secret=True),
    "oauth_database_url": Setting("Or a Postgres address of jarvis_oauth", secret=True),
    "mcp_rate_limit": Setting("Requests a minute that one person may send to /mcp", "300"),
    "mcp_origins": Setting("Web origins whose pages may call `mcp --http`"),
    "mcp_redirect_hosts": Setting("The only hosts that OAuth clients may be at; by default, any"),
    "mcp_client_documents": Setting(
        "Fetch the metadata document of a client whose id is an address", "yes", ("yes", "no")
    ),
    "oidc_issuer": Setting("The OpenID Connect provider that people sign in to MCP with"),
    "oidc_client_id": Setting("The MCP server's client id at that provider"),
    "oidc_client_secret": Setting("Its secret there", secret=True),
    "oidc_allow": Setting("Who may sign in: addresses, @domains, or * for all its people"),
    "oidc_recheck": Setting(
        "Ask the provider hourly about who is signed in; else a sign-in lasts a day",
        "yes",
        ("yes", "no"),
    ),
}

# These settings describe one spine. If the environment gives an address, their saved values are
# ignored, so a saved token is never sent to another spine.
CONNECTION = (
    "url",
    "token",
    "apikey",
    "database_url",
    "jwt_secret",
    "oauth_token",
    "oauth_database_url",
    "authenticator_database_url",
)


def home() -> Path:
    return Path(places.home())


def in_home(name: "places.InHome") -> Path:
    return Path(places.in_home(name))


def cache() -> Path:
    return Path(places.cache())


def read_json(path: Path | str) -> dict[str, Any]:
    """One of our own files; empty if it is not there yet."""
    try:
        content = json.loads(limits.SETTINGS.read_file(path))
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except ValueError as error:
        raise JarvisError(f"{path} is not valid JSON: {error}.", "Correct it.") from None
    if not isinstance(content, dict):
        raise JarvisError(f"{path} does not hold a JSON object.", "Correct it.")
    return content


def lookup(name: str, clone_file: Path | None = None) -> tuple[str, str]:
    """A setting's value, and where it comes from. `clone_file` has a repository's own settings."""
    variable = f"JARVIS_{name.upper()}"
    # A token in the environment is meant for the machine's spine, and must not go to the clone's.
    tied = tie.in_force() if name in CONNECTION else None
    if tied is not None and (name in ("token", "apikey") or not os.environ.get(variable)):
        return str(tied.get(name, "")), "this repository"
    if value := os.environ.get(variable):
        return _checked(name, value, variable), variable
    if clone_file and SETTINGS[name].per_clone and (value := _saved(clone_file, name)):
        return _checked(name, value, f"{clone_file}: {name}"), "this repository"
    elsewhere = os.environ.get("JARVIS_URL") or os.environ.get("JARVIS_DATABASE_URL")
    if not (name in CONNECTION and elsewhere):
        path = places.in_home("config.json")
        if value := _saved(path, name):
            return _checked(name, value, f"{path}: {name}"), "config.json"
    return SETTINGS[name].default, "default"


def _saved(path: Path | str, name: str) -> str:
    """A person who edits the file writes `false` or `0`, and means "no", not the default."""
    value = read_json(path).get(name)
    return "" if value is None else str(value)


def get(name: str) -> str:
    return lookup(name)[0]


def save(values: dict[str, str | None], clone_file: Path | None = None) -> None:
    """Store settings; None goes back to the default."""
    checked = {name: value and _checked(name, value, name) for name, value in values.items()}
    path = clone_file or in_home("config.json")
    with locked(in_home("config.lock")):
        merged = read_json(path) | checked
        kept = {name: value for name, value in merged.items() if value not in (None, "")}
        write_atomically(path, json.dumps(kept, indent=2) + "\n", durable=True)


def _checked(name: str, value: str, place: str) -> str:
    value = value.strip()
    if choices := SETTINGS[name].choices:
        spellings = {"true": "yes", "1": "yes", "on": "yes", "false": "no", "0": "no", "off": "no"}
        value = spellings.get(value.lower(), value.lower()) if "no" in choices else value.lower()
        if value not in choices:
            raise JarvisError(f'{place} cannot be "{value}".', f"Use {' or '.join(choices)}.")
    if name == "timeout" and not (value.replace(".", "", 1).isdecimal() and float(value) > 0):
        raise JarvisError(f'{place} cannot be "{value}".', "Give a number of seconds, such as 30.")
    if name == "mcp_rate_limit" and not (value.isdecimal() and int(value) > 0):
        raise JarvisError(f'{place} cannot be "{value}".', "Give a whole number, such as 300.")
    if name == "language" and not (value.isprintable() and len(value.encode()) <= 60):
        raise JarvisError(f"{place} is not the name of a language.", "Give one, such as Spanish.")
    if name == "remind_after" and seconds_in(value) is None:
        raise JarvisError(f'{place} cannot be "{value}".', "Give a period such as 30m, or off.")
    return value


def seconds_in(period: str) -> float | None:
    """0 for "off", and None for what is no period."""
    if period.lower() in ("off", "no", "false", "0"):
        return 0
    from jarvis_core import periods  # a hook seldom needs datetime

    length = periods.parse(period, {"m": periods.MINUTE})
    return None if length is None else length.total_seconds()


def is_remote() -> bool:
    return bool(get("url") or get("database_url")) or tie.in_force() == tie.LOST


def machine_id() -> str:
    """Tells this machine's folders from those of the same person's other machines."""
    path = in_home("machine")
    if not path.exists():
        with locked(in_home("config.lock")):
            if not path.exists():
                write_atomically(path, os.urandom(8).hex(), durable=True)
    return path.read_text().strip()
