"""Waiting for a relay, which starts and ends in its own time."""

import time

import psutil


def eventually(holds):
    deadline = time.monotonic() + 30
    while not (found := holds()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def has_ended(relay):
    try:
        return not relay.is_running() or relay.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
