"""Turns any failure into one message and an exit status. No traceback reaches a person."""

import contextlib
import os
import sys
from collections.abc import Iterator

from jarvis_cli.output import tell
from jarvis_core import settings
from jarvis_core.errors import JarvisError
from jarvis_core.files import write_atomically


@contextlib.contextmanager
def reported() -> Iterator[None]:
    try:
        try:
            yield
        finally:  # a short output is still in the buffer, and would fail only at exit
            if sys.stdout:
                sys.stdout.flush()
    except BrokenPipeError:  # the reader, such as `head`, has closed the pipe
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except KeyboardInterrupt:
        sys.exit(130)
    except JarvisError as error:
        tell(f"jarvis: {error}")
        sys.exit(error.exit_status)
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        tell(f"jarvis: {place}{error.strerror or error}. Mend that, then run this again.")
        sys.exit(1)
    except Exception as error:
        import traceback

        tell(f"jarvis: this is a bug in Jarvis: {type(error).__name__}: {error}")
        with contextlib.suppress(OSError):
            write_atomically(settings.in_home("crash.log"), traceback.format_exc())
            tell(f"Please report it, with {settings.in_home('crash.log')}.")
        sys.exit(1)
