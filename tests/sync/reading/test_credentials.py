import random
import string

import pytest

from jarvis_sync.reading import credentials, memory_file
from jarvis_sync.reading.credentials import find_credential


def drawn(length, alphabet=string.ascii_letters + string.digits):
    """Made here, so that this file holds nothing that a scanner would take for a secret."""
    return "".join(random.Random(length).choices(alphabet, k=length - 1)) + "7"


@pytest.mark.parametrize(
    "text",
    [
        "AKIA" + drawn(16, string.ascii_uppercase + "234567"),
        "ghp_" + drawn(36),
        "github_pat_" + drawn(82),
        "sk-ant-api03-" + drawn(90),
        "sk-" + drawn(48),
        "sk_live_" + drawn(24),
        "xoxb-" + drawn(12, string.digits) + "-" + drawn(24),
        "AIza" + drawn(35),
        "sb_secret_" + drawn(31),
        f"eyJ{drawn(20)}.eyJ{drawn(40)}.{drawn(43)}",
        f"postgres://app:{drawn(14)}@db.internal/app",
        f"aws_secret_access_key = {drawn(40)}",
        f'DB_PASSWORD="{drawn(24)}"',
        "-----BEGIN OPENSSH " + f"PRIVATE KEY-----\n{drawn(70)}",
    ],
    ids=lambda text: text[:10],
)
def test_a_real_credential_is_found(text):
    assert find_credential(f"First line.\nUse {text} here.")[0] == 2


@pytest.mark.parametrize(
    "text",
    [
        "AKIA" + "IOSFODNN7EXAMPLE",
        "ghp_" + "x" * 36,
        "postgres://app:${DB_PASS}@db.internal/app",
        "postgres://postgres:postgres@db/app",
        "secret: prod/payments/db-login-2024",
        "token = process.env.GITHUB_TOKEN_2",
        "token: getAccessTokenForUser2Async()",
        "the task-management-and-scheduling-overview page",
        "commit 0af68afe747ce09964f29e7c872e77b038aec483",
        "-----BEGIN RSA " + "PRIVATE KEY-----\n...",
        'const API_KEY = "sk_live_' + 'abc123def456"',
        "ghp_" + "1234567890abcdefghijklmnopqrstuvwxyz",
        "sk-" + "a1b2c3d4e5f6g7h8i9j0k1l2m3n4",
        "AKIA" + "1234567890ABCDEF",
        "token: " + "qwerty123456asdfgh7890",
        "api_key: " + "123e4567-1111-2222-3333-444455556666",
        f"token: {drawn(24)}...",
    ],
)
def test_a_placeholder_or_a_name_is_not_one(text):
    assert find_credential(text) is None


@pytest.mark.parametrize(
    ("length", "alphabet"), [(20, "0123456789abcdef"), (32, string.ascii_letters + string.digits)]
)
def test_random_keys_are_not_taken_for_made_up_ones(length, alphabet):
    draw = random.Random(1)
    keys = ["".join(draw.choices(alphabet, k=length)) for _ in range(2000)]
    assert [key for key in keys if credentials._is_counted_out(key)] == []


def test_allow_secrets_lets_a_false_match_through():
    text = f"---\nallow_secrets: true\n---\nghp_{drawn(36)}\n"
    assert memory_file.read("a.md", text.encode(), memory_file.Vocabulary()).warnings == []
