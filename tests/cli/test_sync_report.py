from jarvis_cli.publishing.sync_report import tell_warnings
from jarvis_sync.reading.problems import Problem


def test_many_warnings_on_files_do_not_hide_one_on_the_whole_publish(capsys):
    on_files = [Problem(f"{number}.md", 1, "no status") for number in range(30)]
    tell_warnings([*on_files, Problem(".jarvis.toml", 1, "the code was not scanned")])
    assert "the code was not scanned" in capsys.readouterr().err
