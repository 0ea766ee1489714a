// Uses the installed npm package, and prints the consensus of labels.db.
import assert from "node:assert/strict";
import { createRequire } from "node:module";

import Database from "better-sqlite3";
import { getLoadablePath, getRecipe, load } from "sqlite-crowd";

const require = createRequire(import.meta.url);
const db = new Database("labels.db");
load(db);

/** @param {string} sql */
const column = (sql) => db.prepare(sql).pluck().all();

assert.equal(require("sqlite-crowd").getLoadablePath(), getLoadablePath());
assert.deepEqual(column("SELECT crowd_version()"), [require("sqlite-crowd/package.json").version]);
// @ts-expect-error: the declarations refuse it too.
assert.throws(() => load({}), /getLoadablePath/);
assert.throws(() => getRecipe("no such tool"), /label_studio/);
db.exec(getRecipe("soft_labels"));
assert.deepEqual(column("SELECT min(weight) > 0 FROM soft_labels"), [1]);
console.log(column("SELECT item || '|' || label FROM crowd_truth('labels')").join("\n"));
