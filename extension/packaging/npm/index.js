"use strict";

const fs = require("node:fs");
const path = require("node:path");
const process = require("node:process");

const bundle = path.join(__dirname, "bundle");

/** @type {Partial<Record<NodeJS.Platform, string>>} */
const files = { darwin: "crowd.dylib", win32: "crowd.dll" };

function platformPackage() {
  const name = `sqlite-crowd-${process.platform}-${process.arch}`;
  if (process.platform !== "linux") return name;
  const report = /** @type {{ header: object }} */ (process.report.getReport());
  return "glibcVersionRuntime" in report.header ? name : `${name}-musl`;
}

// A package made from a local build holds the file. A portable one has it in a second package.
function findLoadable() {
  const file = files[process.platform] ?? "crowd.so";
  if (fs.existsSync(path.join(bundle, file))) return path.join(bundle, file);
  const name = platformPackage();
  try {
    return require.resolve(`${name}/${file}`);
  } catch (cause) {
    throw new Error(
      `sqlite-crowd has no ${file} for this system. Install the tarball of ${name} that ` +
        "`./run dist` makes, or build on this system and install `npm pack ./extension/packaging/npm`",
      { cause },
    );
  }
}

/** @type {string | undefined} */
let loadable;

function getLoadablePath() {
  return (loadable ??= findLoadable());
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
