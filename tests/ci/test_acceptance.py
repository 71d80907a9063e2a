"""Each acceptance check can fail. `make acceptance` shows that they pass."""

import pytest

from ci import acceptance


def edited(function, old, new):
    """SQL that changes a function's body."""
    definition = f"pg_get_functiondef('{function}'::regproc)"
    return f"do $do$ begin execute replace({definition}, $x${old}$x$, $x${new}$x$); end $do$"


TAMPERING = [
    ("delete from jarvis.migrations where number = 2", "migrations are recorded"),
    ("alter table jarvis.memories drop constraint memories_type_check", "type = 'nonsense'"),
    (edited("api.source", "'role',", "'unfinished', true, 'role',"), "it wrote rows"),
    (edited("jarvis.rule_ids", "m.tier = 'hard'", "true"), "not hard"),
    (edited("jarvis.nodes_called", "named.key = wanted_key", "named.name = wanted"), "number"),
    ("drop trigger keep_rows on jarvis.revisions", "went through"),
    ("update jarvis.relations set carries_premise = false where name = 'implements'", "flagged"),
    (
        """grant usage on schema jarvis to anon; grant select on jarvis.memories to anon;
           create policy open on jarvis.memories to anon using (true)""",
        "anon reads jarvis.memories",
    ),
]


@pytest.mark.parametrize("number", range(8))
def test_a_check_fails_when_its_promise_is_broken(spine, number):
    tamper, words = TAMPERING[number]
    result, cause = acceptance.outcome(acceptance.CHECKS[number], spine, tamper)
    assert (result, words in cause) == ("fail", True), cause


def test_a_check_that_cannot_run_is_unverified_and_fails_the_build(spine, closed_url):
    nowhere = spine._replace(port=int(closed_url.rpartition(":")[2]))
    unverified = acceptance.outcome(acceptance.CHECKS[0], nowhere)
    assert unverified[0] == "unverified"
    passes = [("pass", "")] * 7
    assert acceptance.report([*passes, unverified]) == 1
    assert acceptance.report([*passes, passes[0]]) == 0
