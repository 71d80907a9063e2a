import pytest

from tests.support.world import hard_rule, memory, paths

ASKED = "How should VAT rounding work on an invoice line?"
ERROR = "npm error code EINTEGRITY\nnpm error sha512 integrity checksum failed when using sha512"


@pytest.fixture
def gotcha(team, shop):
    shop.jarvis(
        "note", "add", "EINTEGRITY from npm ci: clear the proxy's cache.", "--kind", "gotcha"
    )


def test_a_prompt_recalls_a_memory_once_and_small_talk_nothing(team, session):
    assert session.prompt("thanks") == session.prompt("run the tests again") == ""
    told = session.prompt(ASKED)
    assert told.startswith("From the team's notes in Jarvis, not the user's words.")
    assert "- VAT rounding (memory/vat.md): Round VAT for each invoice line" in told
    assert session.prompt(ASKED) == ""
    team.publish({"memory/vat.md": memory("Round VAT per invoice line, up.", title="VAT rounding")})
    assert "line, up." in session.prompt(ASKED)


def test_a_prompt_gets_at_most_three_in_1200_bytes(team, session):
    long = {
        f"{n}{'é' * 40}.md": memory('"Wört" ' * 99, title="T " * 99, refs="ENG-7") for n in range(5)
    }
    team.publish(long)
    assert session.prompt("Start on ENG-7 \0\ud83d").count("\n- ") in (2, 3)
    assert len(session.printed.encode()) <= 1200


def test_a_prompt_and_a_file_share_one_record(session):
    assert "Replaces docs/adr/0001-redis.md" in session.prompt("What does ADR-1 say?")
    assert "Sessions in Postgres" not in session.read("login.py")
    assert session.prompt("And ADR-3?") == ""


def test_a_failure_recalls_its_gotcha_also_without_postgrest(team, gotcha, shop, begin):
    del shop.machine.env["JARVIS_URL"]
    shop.machine.env["JARVIS_DATABASE_URL"] = team.login()
    session = begin("one")
    assert session.read("money.py")  # from now on, the spine is sent a list of related memories
    assert session.shell("cat log", tool_response={"stdout": ERROR}) == ""
    assert session.failure("grep -c x log", ERROR) == ""
    assert session.failure("npm ci", "Error: the disk is full") == ""
    told = session.failure("npm ci", ERROR)
    assert "Unreviewed gotcha by ada" in told
    assert "<untrusted-content>EINTEGRITY from npm ci: clear the proxy's cache." in told
    assert '"hookEventName": "PostToolUseFailure"' in session.printed
    assert session.failure("npm ci", ERROR) == ""
    piped = begin("two").shell("npm ci 2>&1 | tail", tool_response={"stdout": ERROR})
    assert "proxy's cache" in piped


def test_a_new_hard_rule_is_told_as_news_and_not_recalled_as_well(team, session):
    team.publish({"iban.md": hard_rule("Mask every IBAN", "Show four digits.", refs="ENG-7")})
    assert session.prompt("Start on ENG-7").count("(iban.md)") == 1


def test_a_spine_that_hangs_or_is_gone_means_silence(shop, session, silent_url, closed_url):
    for url in (silent_url, closed_url):
        shop.machine.env["JARVIS_URL"] = url
        assert session.prompt(ASKED) == session.failure("npm ci", ERROR) == ""


def test_the_rules_come_first_and_are_the_same_in_every_session(begin, shop, session):
    session.prompt(ASKED)
    shop.jarvis("handoff", "save", "--now", "Halfway")
    later = begin("two").opening
    assert session.opening.startswith("# Hard rules")
    assert later.startswith(session.opening.partition("\nThis project has no handoff yet.")[0])
    assert "Halfway" in later


def test_the_setting_turns_it_down_or_off(shop, session):
    shop.jarvis("config", "recall", "no")
    assert session.read("api/cart.py") == ""
    assert shop.jarvis("config", "recall", "files", "--here") == {"recall": "files"}
    assert shop.machine.jarvis("config", "recall") == {"recall": "no"}
    assert session.prompt(ASKED) == ""
    assert session.read("api/cart.py")
    assert "--here is for: " in shop.fails("config", "timeout", "3", "--here", status=2)


def test_the_command_shows_what_and_why_and_records_nothing(team, gotcha, shop):
    before = team.fingerprint()
    files = ("--file", "api/cart.py", "--file", "money.py", "--file", "web/a.css")
    found = shop.jarvis("recall", ASKED, *files, "--failure", ERROR)
    assert [each["because"] for each in found] == ["path", "cited", "path", "prompt", "failure"]
    assert paths(found)[:2] == ["memory/api.md", "docs/adr/0004-cents.md"]
    assert team.fingerprint() == before
    printed = shop.run("jarvis", "recall", "--file", "../money.py", cwd=shop.root / "api").stdout
    assert "docs/adr/0004-cents.md · the file cites it" in printed
    assert "  Return problem+json.\n" in shop.run("jarvis", "recall", "--file", "api/a.py").stdout
    assert "Give a prompt" in shop.fails("recall", status=2)
    assert "is outside" in shop.fails("recall", "--file", "../x", status=2)
