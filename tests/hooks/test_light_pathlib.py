import subprocess
import sys


def test_pathlib_and_urllib_work_as_ever():
    script = """
from jarvis_hooks import light_pathlib
light_pathlib.load()
import pathlib, sys
print("ipaddress" in sys.modules, pathlib.Path("/a b").as_uri())
assert not {"nt", "_winapi"} & set(sys.modules)
import urllib.parse
print(urllib.parse.urlsplit("https://a.example").hostname)
"""
    printed = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert printed.split() == ["False", "file:///a%20b", "a.example"]
