"""A worktree's uncommitted changes. The prompt hook imports this first, so it is light."""

from jarvis_core import quick_git

GIT_SECONDS = 0.35


class Changes:
    """Git starts to look for them at once."""

    def __init__(self, root: str) -> None:
        arguments = ("status", "--porcelain", "-z", "--no-renames", "-uall")
        self._git: quick_git.Run | None = quick_git.Run(root, *arguments)

    def files(self, seconds: float = GIT_SECONDS) -> list[str] | None:
        """None if git takes longer than a hook can wait, or if they were asked for before."""
        running, self._git = self._git, None
        if (printed := running.output(seconds) if running else None) is None:
            return None
        return [entry[3:] for entry in printed.decode(errors="replace").split("\0") if entry]

    def close(self) -> None:
        self.files(seconds=0)
