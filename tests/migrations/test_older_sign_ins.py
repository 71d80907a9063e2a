from datetime import timedelta

from jarvis_core import migrator
from tests.support.world import as_role


def test_a_sign_in_that_the_release_took_from_a_provider_gets_one_more_day(empty_database):
    with as_role(empty_database) as owner:
        migrator.advance(owner, up_to=55)  # release 0.1.0
        owner.execute("select api.create_principal('bo', 'mcp')")
        owner.execute("""
            insert into jarvis.oauth_clients select id, 'chat', '{}' from jarvis.workspaces;
            insert into jarvis.oauth_grants (
                workspace_id, client_id, resource, request, person, principal_id, expires_at)
            select workspace_id, 'chat', '', '{}', who, token, now() + interval '30 days'
            from jarvis.principals, lateral (values ('ada@example.com', null), ('bo', id)) v(who, token)
            where name = 'bo'""")
        migrator.advance(owner)
        left = dict(owner.execute("select person, expires_at - now() from jarvis.live_grants"))
    assert timedelta(hours=23) < left["ada@example.com"] <= timedelta(hours=24)
    assert left["bo"] > timedelta(days=29)
