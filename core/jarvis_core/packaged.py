"""Folders that ship with Jarvis: beside the source in a checkout, in `jarvis_data` in a wheel."""

from pathlib import Path


def folder(name: str) -> Path:
    beside = Path(__file__).resolve().parent.parent
    installed = beside / "jarvis_data" / name
    return installed if installed.is_dir() else beside.parent / name
