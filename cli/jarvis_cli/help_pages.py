"""Formats `--help`. Typer's own format names Python types and lists options before commands."""

from typing import Any

from typer.core import TyperCommand, TyperGroup

# These close every list of options, wherever they stand among a function's parameters.
_LAST = ("--all-projects", "--project", "--workspace", "--json")


class _Page:
    def collect_usage_pieces(self: Any, ctx: Any) -> list[str]:
        arguments = [in_usage(each) for each in shown_arguments(self)]
        if isinstance(self, TyperGroup):
            return ["[COMMAND]" if self.invoke_without_command else "COMMAND", "[OPTIONS]"]
        return [*arguments, "[OPTIONS]"]

    def format_help(self: Any, ctx: Any, formatter: Any) -> None:
        self.format_usage(ctx, formatter)
        self.format_help_text(ctx, formatter)
        sections: dict[str, list[tuple[str, str]]] = {}
        commands = getattr(self, "commands", {})
        for name, command in commands.items():
            panel = command.rich_help_panel
            sections.setdefault(panel if isinstance(panel, str) else "Commands", []).append(
                (name.ljust(max(map(len, commands))), command.help or "")
            )
        for each in self.get_params(ctx):
            if each.param_type_name == "option":
                sections.setdefault("Options", []).append(_option(each))
            elif each.help:
                sections.setdefault("Arguments", []).append((in_usage(each), each.help))
        for heading in sorted(sections, key=lambda heading: heading == "Options"):
            with formatter.section(heading):
                formatter.write_dl(sections[heading])


class Command(_Page, TyperCommand):
    pass


class Group(_Page, TyperGroup):
    pass


def arrange(command: Any) -> None:
    """Puts the shared options last, and marks those that may be repeated. Also in subcommands."""
    command.params.sort(key=lambda each: _LAST.index(each.opts[0]) if each.opts[0] in _LAST else -1)
    for each in command.params:
        if each.multiple:
            each.help += " May be repeated."
    for inner in getattr(command, "commands", {}).values():
        arrange(inner)


def shown_arguments(command: Any) -> list[Any]:
    return [p for p in command.params if p.param_type_name == "argument" and not p.hidden]


def in_usage(argument: Any) -> str:
    name: str = argument.metavar or argument.name.upper()
    return (name if argument.required else f"[{name}]") + ("" if argument.nargs == 1 else "...")


def _option(option: Any) -> tuple[str, str]:
    names, about = (
        ", ".join(sorted(option.opts + option.secondary_opts, key=len)),
        option.help or "",
    )
    if option.is_flag:
        return names, about
    if option.required:
        about += " Required."
    elif option.default not in (None, ""):
        about += f" Default: {option.default}."
    choices = "|".join(_choices(option))
    value = option.metavar or choices or option.opts[0].rpartition("-")[2].upper()
    return f"{names} {value}", about.strip()


def _choices(option: Any) -> list[str]:
    """An option's choices. Where they are stored depends on the version of typer."""
    kind = getattr(option, "type_descriptor", None) or option.type
    return [str(choice) for choice in getattr(kind, "choices", None) or ()]
