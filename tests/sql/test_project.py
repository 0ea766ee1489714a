"""The examples, the built file and the layers of the source."""

import re
import subprocess

import pytest
from harness import EXTENSION, ROOT, shell, value

# Each layer may include only itself and those before it.
LAYERS = [
    ["core/port"],
    ["core/base"],
    ["core/engine"],
    ["core/math", "core/ingest"],
    ["core/report"],
    ["extension/sqlite/"],
    ["core/kinds/common"],
    ["core/kinds/classes/kind.h"],
    ["core/kinds/classes/model"],
    [
        f"core/kinds/classes/input/{name}.h"
        for name in ("columns", "dataset", "reading_rules", "repeats")
    ],
    ["core/kinds/classes/misreadings"],
    ["core/kinds/classes/input"],
    ["core/kinds/classes/methods"],
    ["core/kinds/classes/registry", "core/kinds/classes/reference_fit"],
    ["core/kinds/classes/request"],
    ["core/kinds/classes/result"],
    ["core/kinds/classes/fitting", "core/kinds/classes/part_counts"],
    ["core/kinds/classes/analysis"],
    ["core/kinds/classes/quality", "core/kinds/classes/decisions"],
    ["core/kinds/classes/report", "core/kinds/classes/next"],
    ["core/kinds/classes/tables"],
    ["core/kinds/classes/kind.cpp"],
    ["core/kinds/marks"],
    [f"core/kinds/{kind}" for kind in "ratings comparisons tags spans boxes text".split()],
    ["core/kinds/kinds", "core/kinds/listings"],
    ["extension/source"],
    ["extension/store"],
    ["extension/query"],
    ["extension/sql/", "extension/sqlite_crowd.h"],
]


def layer_of(path):
    return next(at for at, layer in enumerate(LAYERS) if path.startswith(tuple(layer)))


def test_includes_point_one_way():
    sources = [
        p
        for folder in ("core", "extension")
        for p in (ROOT / folder).rglob("*")
        if p.suffix in (".h", ".cpp")
    ]
    assert len(sources) > 100
    for source in sources:
        path = source.relative_to(ROOT).as_posix()
        for included in re.findall(r'#include [<"](.+)[>"]', source.read_text()):
            assert not (path.startswith("core") and re.match("sqlite|extension", included)), path
            if included.startswith(("core/", "extension/")) and not included.endswith(".def"):
                assert layer_of(included) <= layer_of(path), f"{path} includes {included}"


def test_the_store_names_no_relation():
    listed = (ROOT / "core/kinds/classes/tables/relations.def").read_text()
    names = re.findall(r"CROWD_RELATION\((\w+)\)", listed)
    sources = list((ROOT / "extension/store").iterdir())
    assert names and sources
    for source in sources:
        assert not [name for name in names if name in source.read_text()], source.name


@pytest.mark.parametrize("name", sorted(path.name for path in ROOT.glob("sql/*.sql")))
def test_an_example_runs(name, tmp_path):
    (tmp_path / "sql").symlink_to(ROOT / "sql")
    assert shell((ROOT / "sql" / name).read_text(), cwd=tmp_path)


def test_version(db):
    assert value(db, "SELECT crowd_version()") == (ROOT / "VERSION").read_text().strip()


@pytest.mark.release_build
def test_the_file_exports_its_entry_points_and_needs_only_libc_and_libm():
    exported = subprocess.check_output(["nm", "-D", "--defined-only", f"{EXTENSION}.so"], text=True)
    assert exported.split()[2::3] == ["sqlite3_crowd_init", "sqlite3_extension_init"]
    dynamic = subprocess.check_output(["readelf", "-d", f"{EXTENSION}.so"], text=True)
    needed = {
        name for name in re.findall(r"NEEDED.*\[(.+)\.so", dynamic) if not name.startswith("ld-")
    }
    assert needed == {"libc", "libm"}
