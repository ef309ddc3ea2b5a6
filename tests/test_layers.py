"""Imports run one way, and tables are as they are declared."""

import ast
from dataclasses import fields
from graphlib import TopologicalSorter
from pathlib import Path

import numpy as np
import pytest
from samples import season, weekly

import epihorizon as eh
from epihorizon.components.catalog import ENTRIES

ROOT = Path(__file__).parents[1]
# Each may import only those before it. The first stands for the loose modules at the top of core.
LAYERS = [
    "core",
    "core/inference",
    "core/entropy",
    "core/data",
    "core/data/reader",
    "core/data/published",
    "core/data/uploads",
    "core/simulation",
    "core/library",
    "core/forecast",
    "core/analyses",
    "components",
    "pages",
]


def module_of(path):
    return path.relative_to(ROOT).with_suffix("").as_posix().removesuffix("/__init__")


def imported_by(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.level:
            source = path.parents[node.level - 1].joinpath(*(node.module or "").split("."))
            for name in node.names:
                is_module = (source / name.name).is_dir() or (source / f"{name.name}.py").exists()
                yield (source / name.name if is_module else source).relative_to(ROOT).as_posix()


IMPORTS = {
    module_of(path): set(imported_by(path)) - {"."}
    for folder in ("core", "components", "pages")
    for path in (ROOT / folder).rglob("*.py")
}


def layer(module):
    holding = [name for name in LAYERS if f"{module}/".startswith(f"{name}/")]
    return LAYERS.index(max(holding, key=len))


def test_imports_run_one_way():
    upward = {(one, other) for one in IMPORTS for other in IMPORTS[one] - {"app"} if layer(other) > layer(one)}
    assert upward == set()
    assert len(list(TopologicalSorter(IMPORTS).static_order())) >= len(IMPORTS)  # raises on a cycle


def test_presentation_cannot_import_the_threshold():
    presenting = [name for name in IMPORTS if not name.startswith("core") or name.endswith(("/words", "/formats"))]
    assert "core/analyses/rolling/words" in presenting
    assert "core/inference/significance" in IMPORTS["core/analyses/rolling/compute"]
    assert [name for name in presenting if "core/inference/significance" in IMPORTS[name]] == []


SMALL = {"sir": {"runs": 50}, "network": {"runs": 3, "steps": 300, "nodes": 100}, "scenario": {"regions": 1}}
KINDS = {float: "fiu", int: "iu", bool: "b", str: "OU"}


@pytest.mark.parametrize("name", [name for name in ENTRIES if name != "study"])
def test_tables_hold_their_declared_columns(name):
    counts = weekly(np.random.default_rng(0).poisson(30 + 20 * season(600), (600, 3)).astype(float))
    result = eh.analyse(name, None if name in SMALL else counts, **SMALL.get(name, {}))
    tables = [(item.metadata["row"], getattr(result, item.name)) for item in fields(result) if "row" in item.metadata]
    assert len(tables) == sum("DataFrame" in str(item.type) for item in fields(result))
    for row, table in tables:
        declared = {item.name: item.type for item in fields(row)}
        for column, values in () if table is None else table.dropna(axis=1, how="all").items():
            assert values.dtype.kind in KINDS.get(declared[column], values.dtype.kind), (row, column)
