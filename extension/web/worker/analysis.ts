// Asks the extension for everything that the page shows about one source.
import type { Database } from "sqlite-crowd-wasm";
import { describe } from "../errors";
import { KINDS, kindOf } from "../kinds";
import type {
  Analysis,
  Cell,
  Choices,
  Failure,
  KeptRows,
  Problem,
  ShowProgress,
} from "../protocol";
import { freeTableName, quoteName, quoteText } from "./sql";

function attempt<Value>(work: () => Value): Value | Failure {
  try {
    return work();
  } catch (error) {
    return { error: describe(error) };
  }
}

/** Joins options in the form that the user typed, JSON or pairs. The extension judges the result. */
function optionText(named: Choices["named"], ...typed: string[]): string {
  // Advice shows options inside quotes.
  const parts = typed.map((text) => text.trim().replace(/^'(.*)'$/s, "$1")).filter(Boolean);
  if (parts.some((text) => text.startsWith("{"))) {
    const members = [...parts, JSON.stringify(named)].map((text) =>
      text.replace(/^\{\s*|\}$/g, ""),
    );
    return `{${members.filter(Boolean).join(", ")}}`;
  }
  const pairs = Object.entries(named).map(
    ([name, value]) => `${name}=${/^\w+$/.test(value) ? value : quoteName(value)}`,
  );
  return [...parts, ...pairs].join(", "); // A bare method's name must come first.
}

/** The options that the extension settles from a table's column names alone, if it can. */
export function optionsFromHeader(db: Database, table: string, options: string) {
  const view = freeTableName(db, "header");
  try {
    db.exec(`CREATE TEMP VIEW ${view} AS SELECT * FROM ${quoteName(table)} LIMIT 0`);
    const json = db.selectValue("SELECT options FROM crowd_summary(?, ?)", [view, options]);
    return JSON.parse(String(json)) as Analysis["taken"];
  } catch {
    return undefined; // crowd_check will say why.
  } finally {
    db.exec(`DROP VIEW IF EXISTS temp.${view}`);
  }
}

/** Those with the most telling columns come first: a table of spans has a label too. */
const KINDS_BY_HEADER = ["comparisons", "boxes", "spans", "classes", "ratings", "text"];

/** The first kind that finds its columns in the table. */
export function kindFromHeader(db: Database, table: string): string | undefined {
  return KINDS_BY_HEADER.find((kind) => optionsFromHeader(db, table, `kind=${kind}`));
}

export function analyse(
  db: Database,
  { source, named, further, forReport }: Choices,
  keep: (id: string, select: string) => KeptRows,
  showProgress: ShowProgress,
): Analysis {
  const options = optionText(named, further);
  const sql = (options ? [source, options] : [source]).map(quoteText).join(", ");
  let done = 0;
  const begin = (step: string) => showProgress(step, done++ / (KINDS.classes.tables.length + 3));

  const problems: Problem[] = [];
  let summaries: Record<string, Cell>[] | undefined;
  try {
    begin("Checking the votes");
    problems.push(
      ...(db.selectObjects(`SELECT * FROM crowd_check(${sql})`) as unknown as Problem[]),
    );
    if (!problems.some(({ severity }) => severity === "error")) {
      begin("Fitting");
      summaries = db.selectObjects(`SELECT * FROM crowd_summary(${sql})`) as typeof summaries;
    }
  } catch (error) {
    problems.unshift({ severity: "error", advice: describe(error).replace(/^crowd_\w+: /, "") });
  }
  if (!summaries?.some(({ items, votes }) => items || votes)) {
    const withoutGold = Object.fromEntries(
      Object.entries(named).filter(([name]) => name !== "gold"),
    );
    const taken = optionsFromHeader(db, source, optionText(withoutGold, further)) ?? {};
    if (summaries)
      problems.push({
        severity: "error",
        advice: "The table has no votes. Choose another file, table or sheet.",
      });
    return { taken, sql, problems };
  }

  const taken = JSON.parse(String(summaries[0].options)) as Analysis["taken"];
  const tables = Object.fromEntries(
    kindOf(taken).tables.map(({ id, title, relation }) => {
      begin(`Listing the ${title.toLowerCase()}`);
      return [id, attempt(() => keep(id, `SELECT * FROM ${relation}(${sql})`))];
    }),
  );
  begin("Writing the report");
  const report = attempt(() => ({
    html: String(
      db.selectValue("SELECT crowd_report(?, ?)", [source, optionText(named, further, forReport)]),
    ),
  }));
  return { taken, sql, problems, fit: { summaries, tables, report } };
}
