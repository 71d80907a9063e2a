"""The cmdlets that matter to a guard, and how PowerShell binds their parameters."""

from jarvis_hooks.guarding.paths import UNKNOWN

Bound = dict[str, list[str]]  # the values of each parameter, whose name is in lower case

# Each cmdlet's aliases, and the parameters that its unnamed arguments go to.
_CMDLETS = {
    "Remove-Item": ("ri rm rmdir del erase rd", "path"),
    "Set-Content": ("sc", "path value"),
    "Add-Content": ("ac", "path value"),
    "Clear-Content": ("clc", "path"),
    "Out-File": ("", "path encoding"),
    "Tee-Object": ("tee", "path"),
    "Export-Csv": ("epcsv", "path"),
    "New-Item": ("ni mkdir md", "path"),
    "Copy-Item": ("cpi cp copy", "path destination"),
    "Move-Item": ("mi mv move", "path destination"),
    "Rename-Item": ("rni ren", "path newname"),
    "Expand-Archive": ("", "path destination"),
    "Compress-Archive": ("", "path destination"),
    "Invoke-WebRequest": ("iwr", "uri"),
    "Invoke-RestMethod": ("irm", "uri"),
    "Set-Location": ("sl cd chdir", "path"),
    "Push-Location": ("pushd", "path"),
    "Pop-Location": ("popd", ""),
    "Get-Location": ("gl pwd", ""),
    "Get-ChildItem": ("gci ls dir", "path filter"),
    "Get-Content": ("gc cat type", "path"),
    "Get-Item": ("gi", "path"),
    "Resolve-Path": ("rvpa", "path"),
    "Join-Path": ("", "path childpath"),
    "Split-Path": ("", "path"),
    "Where-Object": ("where ?", ""),
    "Sort-Object": ("sort", ""),
    "Select-Object": ("select", ""),
    "ForEach-Object": ("foreach %", ""),
    "Write-Output": ("echo write", "value"),
    "Write-Host": ("", ""),
    "Write-Warning": ("", ""),
    "Write-Error": ("", ""),
    "Invoke-Expression": ("iex", "command"),
    "Start-Process": ("saps start", "path argumentlist"),
}
BY_NAME = {
    name: cmdlet
    for cmdlet, (aliases, _) in _CMDLETS.items()
    for name in (cmdlet.lower(), *aliases.split())
}

# A parameter may be shortened. It then means the first of these names that starts with it.
_SWITCHES = (
    *("recurse", "force", "whatif", "confirm", "append", "nonewline", "noclobber", "passthru"),
    *("file", "directory", "verbose", "wait", "nonewwindow", "usebasicparsing", "parent", "leaf"),
    *("notypeinformation", "hidden", "asbytestream", "container", "update", "raw", "debug"),
    *("rf", "fr"),
)
_VALUED = (
    *("path", "literalpath", "filepath", "destination", "destinationpath", "value", "newname"),
    *("name", "itemtype", "type", "filter", "include", "exclude", "outfile", "childpath"),
    *("argumentlist", "args", "workingdirectory", "command"),
)
_SYNONYMS = {
    **dict.fromkeys(("literalpath", "filepath", "lp", "pspath"), "path"),
    "destinationpath": "destination",
    "type": "itemtype",
    "args": "argumentlist",
}


class Block(list[str]):
    """An argument in braces, whose commands have been read already."""

    def __init__(self, text: str, output: list[str]) -> None:
        super().__init__([UNKNOWN])
        self.text, self.output = text, output


def slashed(word: str) -> str:
    """A path with `/` between its folders. A word of several lines is no path."""
    if "\n" in word:
        return word
    path = word.replace("\\", "/")
    # What is on a drive, such as `C:` or `Env:`, is not under the current folder.
    drive, colon, rest = path.partition(":")
    is_on_drive = colon and (drive.lower() == "env" or (len(drive) == 1 and rest[:1] == "/"))
    return f"/{path}" if is_on_drive else path


def bind(cmdlet: str, arguments: list[list[str]]) -> Bound:
    """Maps each parameter to its values. A switch that is on maps to an empty list."""
    bound: Bound = {}
    unnamed = []
    waiting = iter(arguments)
    for argument in waiting:
        first = argument[0] if argument else ""
        if not (first.startswith("-") and first[1:2].isalpha()):
            unnamed.append(list(argument))
            continue
        typed, _, value = first[1:].partition(":")
        name = _parameter(typed.lower())
        if name not in _SWITCHES:
            bound[name] = [value, *argument[1:]] if value else next(waiting, [])
        elif value.lower() != "$false":
            bound[name] = []
    places = [name for name in _CMDLETS[cmdlet][1].split() if name not in bound]
    bound.update(zip(places, unnamed, strict=False))
    if places and cmdlet in ("Remove-Item", "Join-Path"):  # as in `rm a b` and `Join-Path a b c`
        for argument in unnamed[len(places) :]:
            bound[places[-1]] += argument
    return bound


def _parameter(typed: str) -> str:
    known = (*_SWITCHES, *_VALUED)
    name = typed if typed in known else next((n for n in known if n.startswith(typed)), typed)
    return _SYNONYMS.get(name, name)
