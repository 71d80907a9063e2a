"""The module in use. Each worktree has its own, so two agents can work on two modules."""

from jarvis_core import worktree
from jarvis_core.files import write_atomically
from jarvis_core.project import Checkout


def in_use(checkout: Checkout) -> str | None:
    try:
        return worktree.kept(checkout, "module").read_text(encoding="utf-8") or None
    except FileNotFoundError:
        return None


def use(checkout: Checkout, module: str | None) -> None:
    path = worktree.kept(checkout, "module")
    if module is None:
        path.unlink(missing_ok=True)
    else:
        write_atomically(path, module, 0o644)
