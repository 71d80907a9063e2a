"""What recall hands over, and what an agent reads, reaches `jarvis stats`."""

from jarvis_core.client import connect
from jarvis_hooks.recalling.refresh import refresh
from tests.hooks.test_news import look_now
from tests.support.world import hard_rule


def used(clone):
    stats = clone.jarvis("stats")
    counts = {each["path"]: (each["delivered"], each["read"]) for each in stats["memories"]}
    return {path: pair for path, pair in counts.items() if any(pair)}, stats["bytes_per_session"]


def test_each_delivery_and_each_reading_counts_and_an_edit_does_not(shop, session):
    said = [session.opening, session.prompt("How is VAT rounded on an invoice line?")]
    said += [session.read("api/cart.py"), session.read("api/tax.py"), session.shell("cat money.py")]
    session.read("docs/adr/0003-ttl.md")
    session.shell("sed -n 1,9p docs/adr/0003-ttl.md; sed -i s/a/b/ docs/adr/0002-postgres.md")
    session.tool("Edit", {"file_path": str(shop.root / "docs/adr/0005-soap.md")})
    counts, size = used(shop)
    delivered = ["memory/freeze.md", "memory/vat.md", "memory/api.md", "docs/adr/0004-cents.md"]
    assert counts == dict.fromkeys(delivered, (1, 0)) | {"docs/adr/0003-ttl.md": (0, 2)}
    assert size == len("".join(said).encode())


def test_a_new_scoped_rule_comes_as_news_and_not_also_by_recall(team, shop, session):
    team.publish({"memory/new.md": hard_rule("Plain", "Keep it plain.", paths="plain.py")})
    look_now(shop)
    with shop.inside():
        refresh(connect(), "shop")
    assert session.read("plain.py").count("Keep it plain.") == 1
    assert used(shop)[0]["memory/new.md"] == (1, 0)
