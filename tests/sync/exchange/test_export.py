from jarvis_sync.exchange.export import export_project
from jarvis_sync.publishing.folder_source import sync_folder
from tests.support.world import memory


def test_a_false_credential_that_was_let_through_is_let_through_again(team, tmp_path):
    team.publish({"a.md": memory("token: " + "q7Zp2Lx9" * 3, allow_secrets="true")})
    export_project(team.writer, "shop", tmp_path / "out")
    report = sync_folder(team.writer, tmp_path / "out/memories", "copy")
    assert (report.added, report.rejected) == (1, [])
