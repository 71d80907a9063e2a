import pytest

from jarvis_sync.reading import memory_file


def read(text, path="notes/Kyoto.md"):
    return memory_file.read(path, text.encode(), memory_file.Vocabulary()).document


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("## Trips\n\n![[Trips.base]]\n", "Kyoto"),
        ("## Ingredients\n\n- \n\n## Directions\n", "Kyoto"),
        ("Temples.\n\n# Getting there\n", "Kyoto"),
        ("# Overview\n\nTemples.\n", "Kyoto"),
        ("---\nname: Trip\n---\n## When to go there\n\nSpring.\n", "Trip"),
        ("---\nname: trip\n---\n# A trip\n\nSpring.\n", "A trip"),
        ("## When to go there\n\nSpring.\n", "When to go there"),
        ("## Kyoto notes\n\nSpring.\n\n## Food\n", "Kyoto notes"),
        ("[![CI](a.svg)](b)\n\n> Draft\n\nDate: 2020-01-01\n\n# A trip\n", "A trip"),
        ("# **A** [trip](b.md) with `__init__` <!-- omit in toc -->\n", "A trip with `__init__`"),
        ('<h1 align="center">A trip</h1>\n\nSpring.\n', "A trip"),
        ("# Persona\n\nA guide.\n\n# Temples\n\nMany.\n\n# Food\n", "Kyoto"),
        ("# Shop - Architecture Decision Record template\n\nTemples.\n", "Kyoto"),
        ('# <img src="logo.png"> A <b>trip</b>\n', "A trip"),
        ("> # Quoted\n\n- # Listed\n", "Kyoto"),
        ("Two lines\nof text\n---\n", "Kyoto"),
    ],
)
def test_a_title_names_the_file_and_not_a_section(text, title):
    assert read(text)["title"] == title


@pytest.mark.parametrize(
    "above",
    [
        "## Changelog\n\n- 2024-02-01: first draft\n\n## Context",
        "## Estado\n\nAceptado\n\n## Contexto",
        "<!-- toc -->\n- [Summary](#summary)\n  - [Goals](#goals)\n\n## Summary",
        "**Status:** Accepted, and with so much more to say of it that the line\nWraps. Twice.",
        "**Builds on:** ADR 3\n\n> Amended by ADR 9.\n\n## Context",
        "## Context\n\n### Current state",
        *("Status - Superseded", "**Status**\nSuperseded", "<b>Status:</b> Accepted"),
        *('!!! warning "Superseded"\n    See 2.', ":::caution\nSuperseded by 2\n:::"),
        "## Decision 1\n\n- Timestamp: 2026-01-19T20:34\n- User: @ann\n- Agent: Codex (GPT-5)",
        "Technical Story: <https://example.com/1>",
        "Name | Value\n--- | ---\na | b",
        "[![CI](a.svg)](b) ![x](y.png)\n\n![[Map.base]]\n\n@AGENTS.md",
        "```\nCode.\n```\n\n**Context**",
    ],
)
def test_a_description_is_the_first_prose(above):
    text = f"# A\n\n{above}\n\nJobs were *lost* in\n[queues](q.md). Often.\n"
    assert read(text, "adr/0001-a.md")["description"] == "Jobs were lost in queues."


@pytest.mark.parametrize(
    "sentence",
    [
        "Rule: never push.",
        "Return Result<T> from src/*.ts and lib/*.ts.",
        "See [[a]].",
        "Give each <img> a text, and use no <div>.",
    ],
)
def test_a_description_keeps_what_only_looks_like_markup(sentence):
    assert read(f"{sentence} More.")["description"] == sentence
