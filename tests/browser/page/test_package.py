"""The WebAssembly package, installed from its tarball, in Node."""

import json
import re
import subprocess

import pytest
from harness import ROOT

START = """import init from "sqlite-crowd-wasm";
const sqlite3 = await init();
sqlite3.config.warn = () => {}; // It logs each failed statement.
const db = new sqlite3.oo1.DB();
db.exec("CREATE TABLE labels AS SELECT * FROM crowd_simulate('items=3000')");
const outcome = (sql) => { try { return db.selectValue(sql); } catch (e) { return e.message; } };
const count = (options) => outcome(`SELECT count(*) FROM crowd_truth('labels', '${options}')`);
"""


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    folder = tmp_path_factory.mktemp("app")
    (folder / "package.json").write_text('{"type": "module"}')
    (tarball,) = (ROOT / "dist" / "wasm").glob("*.tgz")
    install = ["npm", "install", "--silent", "--no-audit", "--prefer-offline", tarball]
    subprocess.run(install, cwd=folder, check=True)
    return folder


def node(app, script):
    (app / "main.js").write_text(script)
    done = subprocess.run(["node", "main.js"], cwd=app, capture_output=True, text=True)
    assert done.returncode == 0 and not done.stderr, done.stderr
    return done.stdout


def values(app, script, *expressions):
    shown = f"console.log(JSON.stringify([{', '.join(expressions)}]));"
    return json.loads(node(app, START + script + shown))


def test_the_readme_s_example_runs_and_has_types(app):
    package = app / "node_modules" / "sqlite-crowd-wasm"
    (example,) = re.findall(r"```js\n(.*?)```", (package / "README.md").read_text(), re.DOTALL)
    assert "confidence" in node(app, example)
    (app / "typed.ts").write_text(example + "// @ts-expect-error\ndb.nothing();\n")
    tsc = ROOT / "extension" / "web" / "node_modules" / ".bin" / "tsc"
    flags = ["--strict", "--noEmit", "--skipLibCheck", "--module", "nodenext"]
    subprocess.run([tsc, *flags, "typed.ts"], cwd=app, check=True)
    manual = (ROOT / "docs" / "browser.md").read_text()
    assert "truth" in node(app, re.findall(r"```js\n(.*?)```", manual, re.DOTALL)[0])
    assert "musl" in (package / "THIRD_PARTY_NOTICES").read_text()


def test_the_versions_agree(app):
    package = json.loads((app / "node_modules/sqlite-crowd-wasm/package.json").read_text())
    ours, sqlite = values(app, "", "outcome('SELECT crowd_version()')", "sqlite3.version")
    assert ours == package["version"] == (ROOT / "VERSION").read_text().strip()
    assert package["dependencies"]["@sqlite.org/sqlite-wasm"].startswith(sqlite["libVersion"] + "-")


def test_one_thread_does_for_several(app):
    more = "db.exec('INSERT INTO labels SELECT item + 3000, worker, label, truth FROM labels');"
    assert values(app, more, "count('threads=4')") == [6000]


def test_a_progress_handler_stops_a_fit(app):
    script = """const stopAt = Date.now() + 300;
    sqlite3.capi.sqlite3_progress_handler(db, 1000, () => Date.now() > stopAt ? 1 : 0, 0);
    const stopped = count("method=dawid_skene, tol=0, max_iter=2000000000");
    sqlite3.capi.sqlite3_progress_handler(db, 0, 0, 0);"""
    stopped, after = values(app, script, "stopped", "count('')")
    assert "SQLITE_INTERRUPT" in stopped and after == 3000


def test_a_fit_beyond_32_bits_is_refused_whatever_max_memory_says(app):
    # 4,096 workers with 1,024 classes have 2^32 confusion cells.
    script = "db.exec('UPDATE labels SET worker = rowid % 4096, label = rowid % 1024');"
    (refusal,) = values(app, script, "count('method=dawid_skene, max_memory=1000GB')")
    assert "32-bit" in refusal and "raise max_memory" not in refusal


def test_running_out_of_memory_is_an_error_that_passes(app):
    script = """const held = [];
    const { sqlite3_malloc: take, sqlite3_free: free } = sqlite3.wasm.exports;
    for (let size = 1 << 28; size >= 1 << 15; size >>= 1)
      for (let p; (p = take(size)); ) held.push(p);
    const starved = count("");
    held.forEach((p) => free(p));"""
    starved, after = values(app, script, "starved", "count('')")
    assert "SQLITE_NOMEM" in starved and after == 3000
