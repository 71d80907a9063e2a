"""`list`, `rules` and `show`."""

from datetime import time

from jarvis_cli import options
from jarvis_cli.advice import HOW_TO_MAKE_A_RULE
from jarvis_cli.here import as_target, current_project, project_here
from jarvis_cli.options import AsOf, Json, Project, Target, moment
from jarvis_cli.output import local_time, place, say, show, standing, table, words_of
from jarvis_core.client import connect
from jarvis_core.rows.memories import Link, Shown
from jarvis_core.usage import tally


def list_memories(
    tier: options.Tier = None,
    type: options.Type = None,
    topic: options.Topic = None,
    module: options.Module = None,
    ref: options.Ref = None,
    branch: options.Branch = None,
    all_projects: options.AllProjects = False,
    project: Project = None,
    as_json: Json = False,
) -> None:
    """List the memories, retired ones too."""
    home = None if all_projects else current_project(project)
    filters = {"tier": tier, "type": type, "topic": topic, "module": module, "ref": ref}
    found = connect().call(
        "list", project=home, branch=branch, all_projects=all_projects, **filters
    )
    rows = ([place(m, home), m["tier"], m["kind"], standing(m), m["title"]] for m in found)
    headers = ["Path", "Tier", "Kind", "Status", "Title"]
    show(found, as_json, lambda _: table(headers, rows, empty="No memories."))


def rules(as_of: AsOf = None, project: Project = None, as_json: Json = False) -> None:
    """List the hard rules in force."""
    home, then = current_project(project), moment(as_of, day_means=time.max)
    found = connect().call("rules", project=home, as_of=then)
    rows = ([place(m, home), standing(m), m["title"], m["description"]] for m in found)
    empty = "No hard rules." if as_of else f"No hard rules. {HOW_TO_MAKE_A_RULE}"
    show(found, as_json, lambda _: table(["Path", "Status", "Rule", "Description"], rows, empty))


def show_memory(
    target: Target, as_of: AsOf = None, project: Project = None, as_json: Json = False
) -> None:
    """Print one memory."""
    home, then = current_project(project, target), moment(as_of, day_means=time.max)
    memory = connect().call("show", project=home, target=as_target(target), as_of=then)
    if "path" in memory:
        here = project or project_here() or home
        tally.record(here, "read", [place(memory, here)])
    show(memory, as_json, _page)


def _page(memory: Shown) -> None:
    say(words_of(memory, memory["title"]), "bold")
    facts = [place(memory, memory["project"]), memory.get("tier"), memory["kind"], standing(memory)]
    if "at" in memory:
        facts.append(f"{memory['author']}, {local_time(memory['at'])}")
    say(" · ".join(filter(None, facts)), "dim")
    if scope := memory.get("paths"):
        say(f"paths: {', '.join(scope)}", "dim")
    if warning := memory.get("warning"):
        say(warning, "bold yellow")
    say("\n" + words_of(memory, memory["body"].strip("\n") or memory["description"]))
    links = {_link(link): None for link in memory["links"]}
    if links:
        say("\n" + "\n".join(links), "dim")


def _link(link: Link) -> str:
    arrow = "←" if link.get("inbound") else "→"
    missing = "" if link.get("path", True) else " (not found)"
    return f"{link['relation']} {arrow} {link.get('path') or link['target']}{missing}"
