import shutil
import tempfile

from tests.support.desk import AWKWARD, assert_both_opened, furnish


def test_several_open_in_tmux_whose_server_has_another_environment(laptop):
    desk = furnish(laptop)
    assert shutil.which("tmux"), "This test needs tmux on PATH."
    with tempfile.TemporaryDirectory() as sockets:  # a socket's path must be short
        desk.env["TMUX_TMPDIR"] = sockets
        other = {"PATH": "/usr/bin:/bin", "JARVIS_HOME": ""}
        desk.run(shutil.which("tmux"), "new-session", "-d", "-s", "other", "cat", env=other)
        try:
            desk.run("jarvis", "start", "shop", "web", "--tmux", f"--prompt={AWKWARD}")
            assert_both_opened(desk)
        finally:
            desk.run("tmux", "kill-server")
