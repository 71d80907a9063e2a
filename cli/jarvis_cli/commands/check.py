"""`check`."""

import os
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Annotated

import typer

from jarvis_cli.here import current_project, is_memory_file
from jarvis_cli.options import AllProjects, Json, Project
from jarvis_cli.output import count, flow, harmless, progress_bar, say, show, subject, tell, warn
from jarvis_cli.reviewing import previewing
from jarvis_core.client import Client, connect
from jarvis_core.errors import OutdatedError, UsageError
from jarvis_core.project import PROJECT_FILE, Checkout
from jarvis_core.rows.acceptances import Acceptance
from jarvis_core.rows.memories import Finding
from jarvis_sync.branches import preview
from jarvis_sync.definition_files.definitions_check import with_rejections_at
from jarvis_sync.git.repository import Repository
from jarvis_sync.publishing.git_source import publish_commit
from jarvis_sync.publishing.publish import WRITE_SECONDS

_MOST_SHOWN = 20  # warnings shown for each check


def check(
    ref: Annotated[
        str | None, typer.Option(metavar="COMMIT", help="Check as if this commit were published.")
    ] = None,
    only: Annotated[
        str | None,
        typer.Option(metavar="CHECK", help="Run only this check, and list all its findings."),
    ] = None,
    all_projects: AllProjects = False,
    project: Project = None,
    as_json: Json = False,
    base: Annotated[
        str | None,
        typer.Option(metavar="COMMIT", help="Only the findings that merging --ref into this adds."),
    ] = None,
) -> None:
    """Find stale premises, contradictions, dangling links and the like. Exits 1 on an error."""
    ref = ref or (base and "HEAD")
    if ref and (all_projects or only):
        raise UsageError(
            "--ref and --base run every check on this repository.",
            "Leave out --only and --all-projects.",
        )
    home = None if all_projects else current_project(project)
    if ref and base and home:
        found = previewing.difference(Repository.here(), home, base, ref)
        findings, accepted = found.findings, found.misnamed
    elif ref and home:
        findings, accepted = _with_published(ref, home)
    else:
        client = connect().within(WRITE_SECONDS)
        findings = client.call("check", project=home, name=only, all_projects=all_projects)
        accepted = _acceptances(client, project=home, all_projects=all_projects)
        accepted = [each for each in accepted if not only or each["check"] == only.strip().lower()]
    # JSON holds the findings alone, so there the remarks go to stderr.
    show(findings, as_json, lambda _: _report(findings, home, in_full=bool(ref or only)))
    for remark in _remarks(accepted, home):
        (tell if as_json else flow)(remark)
    errors = sum(finding["severity"] == "error" for finding in findings)
    warnings = len(findings) - errors
    errors += sum(bool(each["problem"]) for each in accepted)
    if not as_json:
        silenced = sum(each["accepted"] for each in accepted)
        also = f", {silenced:,} accepted" if silenced else ""
        new = "new " if base else ""
        say(f"{count(errors, f'{new}error')}, {count(warnings, f'{new}warning')}{also}.")
    if os.environ.get("GITHUB_ACTIONS") == "true":
        for finding in findings:
            (tell if as_json else say)(_annotation(finding, home))
    raise typer.Exit(1 if errors else 0)


def _acceptances(client: Client, **which: object) -> list[Acceptance]:
    try:
        return client.call("acceptances", **which)
    except OutdatedError as error:
        checkout = Checkout.of_project(Path.cwd())
        if checkout and (own := checkout.project_file(or_last_good=True)) and own.accept:
            warn(f"this spine is too old to apply [accept]. {error.hint}")
        return []


def _remarks(accepted: list[Acceptance], home: str | None) -> Iterator[str]:
    for each in accepted:
        place = PROJECT_FILE if each["project"] == home else f"@{each['project']}/{PROJECT_FILE}"
        if each["problem"]:
            yield f"error: {place}: under [accept], {each['problem']}"
            continue
        for glob in each["unmatched"]:
            yield (
                f'{place}: under [accept], "{glob}" no longer matches a finding of '
                f"{each['check']}. Remove it."
            )


def _with_published(ref: str, project: str) -> tuple[list[Finding], list[Acceptance]]:
    repo = Repository.here()
    commit = previewing.commit_named(repo, ref)
    previewing.warn_of_uncommitted(repo, ref)

    def on_the_spine(client: Client) -> tuple[list[Finding], list[Acceptance]] | None:
        findings = preview.on_the_spine(
            repo, client, project, commit, warn=lambda notice: tell(f"jarvis: {notice}")
        )
        if findings is None:
            return None
        return findings, _misnamed(repo, client, project, commit)

    def from_scratch(client: Client) -> tuple[list[Finding], list[Acceptance]]:
        source = client.call("source", project=project)
        with progress_bar("Checking") as progress:
            report = publish_commit(repo, client, project, source, commit, progress=progress)
        for warning in report.warnings:
            if warning.path == PROJECT_FILE:  # about the whole publish, such as a failed code scan
                tell(f"jarvis: {warning.message}")
        # A glob may be meant for a finding that needs another project, so none is called unmatched.
        accepted = client.call("acceptances", project=project)
        return client.call("check", project=project), [e | {"unmatched": []} for e in accepted]

    (findings, accepted), spine = previewing.tried(project, on_the_spine, from_scratch)
    return with_rejections_at(repo, spine, project, commit, findings), accepted


def _misnamed(repo: Repository, client: Client, project: str, commit: str) -> list[Acceptance]:
    """The unknown checks in a commit's [accept]. Its preview is rolled back, so none is counted."""
    committed = repo.project_file_at(commit)
    if not (committed and committed.accept):
        return []
    entries = _acceptances(client, project=project, accept=committed.accept)
    return [each for each in entries if each["problem"]]


def _report(findings: list[Finding], home: str | None, *, in_full: bool) -> None:
    for (severity, name), same_check in groupby(findings, lambda f: (f["severity"], f["check"])):
        group = list(same_check)
        shown = group if in_full or severity == "error" else group[:_MOST_SHOWN]
        say(f"{severity}: {name}", "bold red" if severity == "error" else "bold yellow")
        for remedy, alike in groupby(sorted(shown, key=_remedy), _remedy):
            for finding in alike:
                flow(f"{subject(finding, home)}: {finding['detail']}", lead="  ", hang="    ")
            flow(remedy, "dim", lead="    → ")
        if len(shown) < len(group):
            say(f"  … and {len(group) - len(shown):,} more: `jarvis check --only {name}`", "dim")
        say()


def _remedy(finding: Finding) -> str:
    return finding["remedy"]


def _annotation(finding: Finding, home: str | None) -> str:
    """A GitHub workflow command, which shows the finding on its line of the pull request."""

    def escaped(text: str, also: str = "") -> str:
        for sign in f"%\r\n{also}":
            text = text.replace(sign, f"%{ord(sign):02X}")
        return harmless(text)

    properties: dict[str, str | int] = {"title": finding["check"]}
    is_code = finding["check"].startswith("code_cites_")
    is_file = is_code or is_memory_file(finding["subject"])
    if finding["project"] == home and is_file:
        properties = {"file": finding["subject"], "line": finding["line"] or 1, **properties}
    listed = ",".join(f"{key}={escaped(str(value), ':,')}" for key, value in properties.items())
    message = f"{subject(finding, home)}: {finding['detail'].rstrip('.')}. {finding['remedy']}"
    return f"::{finding['severity']} {listed}::{escaped(message)}"
