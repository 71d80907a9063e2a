import re

from ci import demo, reference
from ci.stage import Stage


def test_the_readme_quotes_the_demo_word_for_word(machine, tmp_path, capfd):
    scene = Stage(tmp_path)
    scene.environment = machine.env
    demo.play(scene)
    printed = capfd.readouterr().out

    readme = (reference.DOCS.parent / "README.md").read_text()
    [quoted] = re.findall(r"(?s)```text\n(.*?)```", readme)
    passages = quoted.split("│ …\n")  # which stands for lines that are left out
    assert re.search("(?:│.*\n)+".join(map(re.escape, passages)), printed), printed
