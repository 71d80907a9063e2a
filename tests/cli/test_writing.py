import io

import pytest

from jarvis_cli import writing


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_piped_text_is_read_as_a_file_is(encoding, monkeypatch, capsys):
    piped = io.BytesIO("One\r\nCafé\r\n".encode(encoding))
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(piped))
    assert writing.stdin_text() == "One\nCafé\n"
    assert ("stdin:2: warning" in capsys.readouterr().err) == (encoding == "cp1252")
