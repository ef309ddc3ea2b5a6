import pydoc
import re
import runpy
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner
from samples import county_export

import epihorizon as eh
from epihorizon.cli import main
from epihorizon.components.catalog import ENTRIES
from epihorizon.core.data import reader, uploads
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
def test_examples_run(language, code, tmp_path, monkeypatch, request):
    monkeypatch.chdir(tmp_path)
    county_export(161).to_csv("export.csv", index=False)
    if "$UPLOAD" in code:
        request.getfixturevalue("home")
        last_week = reader.read(county_export(160).to_csv(index=False).encode(), Choices(), seeks_signals=True)
        code = code.replace("$UPLOAD", uploads.save(last_week.datasets(), "Export", {}, "someone").id)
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


def test_the_manual_names_every_choice_about_a_file():
    text = (ROOT / "docs" / "files.md").read_text("utf-8")
    assert {name for name in Choices.options() if f"`{name}`" not in text} == set()


def test_generated_files_are_current():
    for path, write in runpy.run_path(ROOT / "docs" / "generate.py")["GENERATED"].items():
        assert path.read_text("utf-8") == write(), "Run: make generated"


def test_help_shows_typed_and_documented_keywords():
    shown = pydoc.render_doc(eh.vaccine_shift, renderer=pydoc.plaintext)
    assert "rollout: int = 0" in shown and "**options" not in shown
    assert all(f"{name} : " in shown for name in ENTRIES["vaccine"].analysis.settings.options())
