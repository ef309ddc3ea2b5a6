import re
from pathlib import Path

import pytest

ASSETS = Path(__file__).parents[1] / "assets"
CODE = {path.name: re.sub(r"(^| )// .*", "", path.read_text("utf-8"), flags=re.M) for path in ASSETS.glob("*.js")}


@pytest.mark.parametrize("owner", CODE)
def test_a_scripts_variables_are_its_own(owner):
    for variable in re.findall(r"^let (\w+)", CODE[owner], re.M):
        use = re.compile(rf"""(?<![\w."]){variable}\b""")
        assert [name for name, code in CODE.items() if use.search(code)] == [owner], variable


def test_one_script_knows_the_insides_of_dash_and_plotly():
    private = re.compile(r"dash[-_]|react-entry|js-plotly|\._[a-z]|\.d2p")
    assert [name for name, code in CODE.items() if private.search(code)] == ["adapters.js"]
