import pytest

from tests.support.world import memory


@pytest.mark.parametrize(
    ("section", "said"),
    [
        ("## Decision\nUse Redis.\n\n## Consequences\nIt costs.", "Use Redis."),
        ("## 3. Decision Outcome\r\n\r\nUse **Redis**.\r\n", "Use Redis."),
        ("## Decision\n### Overview\nUse Redis.\n\n| a | b |\n\n```\nx = y\n```", "Use Redis."),
        ("## Decision\n### 1. Sessions are kept in Redis\n", "Sessions are kept in Redis."),
        (f"## Decision\nUse {'a' * 90}. As follows:\n\n- {'b' * 200}", f"Use {'a' * 90}."),
        ("## Decision drivers\nSpeed.", None),
        ("## Decision\n\n## Consequences\nIt costs.", None),
    ],
)
def test_a_record_is_quoted_by_what_it_decided(team, section, said):
    assert team.sql("select jarvis.what_was_decided(%s)", f"# T\n\n{section}") == [(said,)]


def test_cues_are_sent_only_when_they_have_changed_and_are_few_enough(team):
    team.publish(
        {
            "a.md": memory(paths="a/**"),
            "b.md": memory("The word is swordfish.", paths="b/**"),
            "c.md": memory(),
        }
    )
    first = team.call("file_cues", project="shop")
    assert [cue["path"] for cue in first["cues"]] == ["a.md", "b.md"]
    assert team.call("file_cues", project="shop", known=first["stamp"])["cues"] is None
    assert team.call("file_cues", project="shop", at_most=1)["cues"] is None
    assert team.call("startup", project="shop")["cues_stamp"] == first["stamp"]
    team.publish({"a.md": None})
    second = team.call("file_cues", project="shop", known=first["stamp"])
    assert len(second["cues"]) == 1
    team.owner.call("redact", workspace=team.name, secrets=["swordfish"], reason="A leak")
    assert team.call("file_cues", project="shop", known=second["stamp"])["cues"]


def test_a_colleagues_private_memory_is_no_cue(team):
    team.publish({"a.md": memory(paths="a/**")}, source="mine", shared=False)
    assert team.call("file_cues", project="shop")["cues"]
    assert team.client("reader", person="bob").call("file_cues", project="shop")["cues"] == []
