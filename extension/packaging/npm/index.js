"use strict";

const fs = require("node:fs");
const path = require("node:path");

const bundle = path.join(__dirname, "bundle");

function getLoadablePath() {
  return path.join(bundle, "crowd.so");
}

/** @param {{ loadExtension(path: string): unknown }} db */
function load(db) {
  if (typeof db?.loadExtension !== "function") {
    throw new TypeError(
      "expected a database with a loadExtension method, such as better-sqlite3's; " +
        "with another driver, give getLoadablePath() to its own way of loading extensions",
    );
  }
  db.loadExtension(getLoadablePath());
}

/** @param {string} name */
function getRecipe(name) {
  const folder = path.join(bundle, "recipes");
  const names = fs.readdirSync(folder).map((file) => path.basename(file, ".sql"));
  if (!names.includes(name)) {
    throw new RangeError(`no recipe '${name}'; the recipes are ${names.join(", ")}`);
  }
  return fs.readFileSync(path.join(folder, `${name}.sql`), "utf8");
}

module.exports = { getLoadablePath, getRecipe, load };
