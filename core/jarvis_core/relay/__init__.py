"""The relay: a resident process that keeps one login's connections for commands and hooks.

Importing psycopg, logging in and planning take several times as long as a hook's own work. So a
short-lived process passes its calls to the relay, over a Unix socket. Each call is one connection,
and each message one line of JSON:

    relay    {"url", "pid"}
    caller   {"identity", "caller", "request"}  the arguments of `DirectClient` and its `run`
    relay    {"result", "transaction"}      sent before the commit
    relay    {}                             sent after it

In place of either of the last two, the relay may send {"error", "message", "hint"}.
"""
