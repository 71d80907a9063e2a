import pytest

from jarvis_core import settings
from jarvis_hooks.recalling import level


@pytest.mark.parametrize("value", ["false", "0", '"no"'])
def test_a_setting_switched_off_by_hand_stays_off(value, tmp_path, monkeypatch):
    monkeypatch.setenv("JARVIS_HOME", str(tmp_path))
    (tmp_path / "config.json").write_text(f'{{"recall": {value}, "remind_after": {value}}}')
    settings.save({"language": "Spanish"})
    assert (settings.get("recall"), level.at_files(str(tmp_path))) == ("no", False)
    assert settings.seconds_in(settings.get("remind_after")) == 0
