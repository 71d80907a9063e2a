"""What a prompt or an error brings to mind, and when nothing is said."""

import pytest

from jarvis_core.errors import JarvisError
from tests.support.small_team import ERRORS, EVERYDAY_ERRORS, EVERYDAY_PROMPTS, MEMORIES, PROMPTS
from tests.support.world import Team, memory, paths

SESSIONS = "cache the login sessions in Redis to speed up the account page"
RECORDS = {
    "adr/0007-queue.md": "# 7. Use RabbitMQ for jobs\n\n## Status\n\nSuperseded by ADR-9\n\n"
    "## Decision\n\nBackground jobs go through RabbitMQ exchanges.",
    "adr/0009-tables.md": "# 9. Keep work in tables\n\n## Status\n\nAccepted\n\n"
    "## Alternatives\n\nKafka partitions could carry the invoice export.\n\n"
    "## Decision\n\nA table holds each invoice export until a worker locks its row.",
    "adr/0070-soap.md": "# 70. Offer a SOAP gateway\n\n## Status\n\nRejected\n\n"
    "## Decision\n\nPartners get a SOAP gateway with WSDL files.",
    "vat.md": memory("Prices include the tax.", title="Tax", refs="[ENG-441]"),
    "shipping.md": memory("Parcels leave at noon.", title="Parcels", refs="[ENG-442]"),
}


@pytest.fixture(scope="module")
def known(spine, tmp_path_factory):
    team = Team(spine, tmp_path_factory.mktemp("recall"))
    team.publish(MEMORIES | RECORDS)
    return team


def recall(team, words, client=None, **options):
    return (client or team.writer).call("recall", project="shop", words=words, **options)


@pytest.mark.parametrize(("prompt", "path"), PROMPTS.items())
def test_a_prompt_brings_back_the_memory_that_it_is_about(known, prompt, path):
    assert paths(recall(known, prompt)) == [path]


@pytest.mark.parametrize("prompt", [*EVERYDAY_PROMPTS, "", "???", "'); select 1; --", "a" * 9000])
def test_an_everyday_prompt_brings_nothing(known, prompt):
    assert recall(known, prompt) == []


@pytest.mark.parametrize(("output", "path"), ERRORS.items(), ids=ERRORS.values())
def test_an_error_brings_back_the_memory_that_quotes_it(known, output, path):
    noisy = "\x1b[32mcompiled a module\x1b[0m\n" * 2000 + output
    for each in (output, noisy):
        [found] = recall(known, each, because="failure")
        assert (found["path"], found["because"]) == (path, "failure")


@pytest.mark.parametrize("output", EVERYDAY_ERRORS)
def test_an_everyday_error_brings_nothing(known, output):
    assert recall(known, output, because="failure") == []


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [
        ("pick up ENG-441", ["vat.md"]),
        ("pick up eng-442", ["shipping.md"]),
        ("pick up ENG-44", []),
        ("see ADR 9", ["adr/0009-tables.md"]),
        ("see adr-0009", ["adr/0009-tables.md"]),
        ("see ADR-90", []),
    ],
)
def test_a_number_is_matched_exactly(known, prompt, expected):
    assert paths(recall(known, prompt)) == expected


@pytest.mark.parametrize("prompt", ["send background jobs through RabbitMQ", "follow ADR-7"])
def test_a_retired_memory_gives_way_to_its_successor(known, prompt):
    [found] = recall(known, prompt)
    assert (found["path"], found["replaces"]["path"]) == ("adr/0009-tables.md", "adr/0007-queue.md")


def test_a_rejected_memory_is_never_advice(known):
    assert recall(known, "build the SOAP gateway and its WSDL files for partners") == []


def test_the_sentence_is_what_was_decided_and_not_what_was_considered(known):
    [found] = recall(known, "run the invoice export on Kafka partitions")
    assert found["sentence"] == "A table holds each invoice export until a worker locks its row."


@pytest.mark.parametrize(
    "listed",
    [
        "- Alternatives:\n  - Retry.\n  - Split the file.\n",
        "- **Options considered:** retry; split\n  the file\n",
        "**Rejected alternatives**:\n\n1. Retry.\n2. Split\n   the file.\n",
    ],
)
def test_options_under_a_label_are_not_quoted(known, listed):
    ask = "select jarvis.key_passage(%s, '{retry}', '{5}')"
    [(passage,)] = known.sql(ask, f"Locks?\n{listed}Decision: fail.\nOptions: none")
    assert passage == ["Locks?\nDecision: fail.\nOptions: none"]


@pytest.mark.parametrize(
    ("markdown", "sentence"),
    [
        ("**Keep** [tests](a.md) in `tests/**/*.ts`.", "Keep tests in `tests/**/*.ts`."),
        ("Guard gen/** and **/*.pem", "Guard gen/** and **/*.pem"),
        ("Call `hooks[0](**given)` and [`run`](b.md)", "Call `hooks[0](**given)` and `run`"),
    ],
)
def test_a_sentence_loses_its_markup_and_keeps_its_code(known, markdown, sentence):
    assert known.sql("select text from jarvis.sentences(%s)", markdown) == [(sentence,)]


def test_at_most_three_come(known):
    assert len(recall(known, "ENG-441, ENG-442, ADR-9, and " + SESSIONS)) == 3


def test_what_the_agent_has_loaded_is_left_out(known):
    assert recall(known, SESSIONS, loaded=["sessions.md"]) == []


def test_an_unknown_occasion_is_refused(known):
    with pytest.raises(JarvisError, match="prompt, failure"):
        recall(known, SESSIONS, because="whim")


def test_a_memory_that_the_sessions_files_cite_goes_first(team):
    twin = "# Refund window\nRefunds close after 14 days."
    team.publish(MEMORIES | {"refunds.md": twin, "returns.md": twin})
    for path in ("refunds.md", "returns.md"):
        assert paths(recall(team, "how long is the refund window?", related=[path]))[0] == path


def test_what_a_match_builds_on_goes_before_its_equal(team):
    twin = "# Expiry\nLogin sessions in Redis expire."
    sessions = MEMORIES["sessions.md"] + " See [this](second.md)."
    team.publish(MEMORIES | {"sessions.md": sessions, "first.md": twin, "second.md": twin})
    found = paths(recall(team, SESSIONS))
    assert found.index("second.md") < found.index("first.md")


def test_a_table_of_contents_is_not_recalled(team):
    lines = [f"- [{text.splitlines()[0][2:]}]({path})" for path, text in MEMORIES.items()]
    team.publish(MEMORIES | {"README.md": "\n".join(["# Refund window and more", *lines])})
    assert paths(recall(team, "how long is the refund window?")) == ["refunds.md"]


def test_a_note_comes_back_with_its_error_until_it_is_retired(team, shop):
    output = "ImportError: libGL.so.1: cannot open shared object file"
    text = f"`{output}` in CI means that the headless OpenCV wheel is missing."
    team.call("save_notes", project="shop", notes=[{"key": "gl", "text": text}])
    assert paths(recall(team, output, because="failure")) == ["note:gl"]
    team.call("retire_note", project="shop", key="gl")
    assert recall(team, output, because="failure") == []


def test_an_error_about_another_name_brings_nothing(team):
    error = "ModuleNotFoundError: No module named '{}'".format
    team.publish(MEMORIES | {"pin.md": f"# Pin setuptools\n{error('pkg_resources')}: use 80."})
    assert paths(recall(team, error("pkg_resources"), because="failure")) == ["pin.md"]
    assert recall(team, error("yaml"), because="failure") == []


def test_a_changed_memory_has_another_version(team):
    versions = set()
    for ending in ("", " Ask Ada first."):
        team.publish(MEMORIES | {"sessions.md": MEMORIES["sessions.md"] + ending})
        versions.add(recall(team, SESSIONS)[0]["version"])
    assert len(versions) == 2


def test_nothing_comes_from_another_project_or_a_colleagues_private_folder(team):
    others = {path: text for path, text in MEMORIES.items() if path != "sessions.md"}
    team.publish(others)
    team.publish(MEMORIES, project="blog")
    bo = team.client("writer", person="bo")
    team.publish({"sessions.md": MEMORIES["sessions.md"]}, client=bo, source="own", shared=False)
    assert recall(team, SESSIONS) == []
    assert paths(recall(team, SESSIONS, client=bo)) == ["sessions.md"]
