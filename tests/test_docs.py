import re
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

from epihorizon.cli import main
from epihorizon.components.catalog import ENTRIES
from epihorizon.core.data.reader import Choices

ROOT = Path(__file__).parents[1]
DOCS = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLES = [
    pytest.param(*block, id=doc.name)
    for doc in DOCS
    for block in re.findall(r"```(python|sh)\n(.*?)```", doc.read_text("utf-8"), re.DOTALL)
]


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(("language", "code"), EXAMPLES)
def test_examples_run(language, code, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    if language == "python":
        exec(code, {})
    else:
        assert [CliRunner().invoke(main, shlex.split(line)[1:]).exit_code for line in code.splitlines()] == [
            0
        ] * code.count("\n")


@pytest.mark.parametrize("doc", DOCS, ids=lambda doc: doc.name)
def test_links_lead_somewhere(doc):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", doc.read_text("utf-8")):
        target = doc.parent / path if path else doc
        assert target.exists()
        assert not anchor or f"# {anchor.replace('-', ' ')}\n" in target.read_text("utf-8").lower()


def test_the_manual_names_every_setting():
    settings = {name for entry in ENTRIES.values() for name in entry.analysis.settings.options()}
    for page, names in {"reference.md": {*settings, *ENTRIES}, "files.md": Choices.options()}.items():
        text = (ROOT / "docs" / page).read_text("utf-8")
        assert {name for name in names if f"`{name}`" not in text} == set()
