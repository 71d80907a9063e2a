"""Failures that a person can act on. Each has a cause, a remedy and an exit status."""


class JarvisError(Exception):
    exit_status = 1

    def __init__(self, message: str, hint: str | None = None) -> None:
        super().__init__(f"{message} {hint}" if hint else message)
        self.message = message
        self.hint = hint


class UsageError(JarvisError):
    exit_status = 2


class UnreachableError(JarvisError):
    """The spine did not answer. Nothing is wrong with the request."""

    exit_status = 3


class BusyError(UnreachableError):
    """Someone else has held a lock for longer than this process waits."""


class NotAllowedError(JarvisError):
    """The spine answered, and refused the token, the login or its role."""


class NotFoundError(JarvisError):
    pass


class ConflictError(JarvisError):
    pass


class TooLargeError(JarvisError):
    """An input is over its limit in `limits`."""


class OutdatedError(JarvisError):
    """The database has no such function: it is unmigrated, or older than this client."""

    def __init__(self, function: str) -> None:
        super().__init__(
            f"The spine has no api.{function} as this version of Jarvis calls it.",
            "Its owner brings it up to date with `jarvis db migrate`.",
        )


def outage(place: str, cause: str) -> UnreachableError:
    return UnreachableError(
        f"The spine at {place} cannot be reached: {cause}.", "`jarvis doctor` looks into it."
    )


def nul_refusal() -> JarvisError:
    return JarvisError("The text has a NUL character, which Postgres cannot hold.", "Remove it.")


def refusal(sqlstate: str, message: str, hint: str | None) -> JarvisError:
    """The error for something that the database raised, whichever transport carried it."""
    if sqlstate in ("PT401", "PT403"):
        return NotAllowedError(message, hint)
    if sqlstate == "PT404":
        return NotFoundError(message, hint)
    if sqlstate == "PT409":
        return ConflictError(message, hint)
    if sqlstate.startswith("PT"):
        return JarvisError(message, hint)
    if sqlstate == "25006" or (sqlstate == "0A000" and "recovery" in message):
        return NotAllowedError(f"This spine only reads: {message}.", "Write to its primary.")
    if sqlstate == "42501":
        return NotAllowedError(
            f"This token or login may not do that: {message}.",
            "Ask the spine's owner for a stronger role, then run `jarvis connect`.",
        )
    if sqlstate == "22P05" and "escape" in message:
        return nul_refusal()
    if sqlstate == "55P03":
        return BusyError("The spine is busy: another writer holds a lock.")
    if sqlstate[:2] in ("08", "53", "57"):
        return UnreachableError(f"The spine's database gave up: {message}.", "Try again.")
    return JarvisError(f"The spine refused the request ({sqlstate}): {message}.", hint)
