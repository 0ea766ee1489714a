import type { Database, Sqlite3Static } from "sqlite-crowd-wasm";
import { describe } from "../errors";
import type {
  Choices,
  Input,
  KeptRows,
  Methods,
  Order,
  ScriptResult,
  ShowProgress,
} from "../protocol";
import { analyse, kindFromHeader } from "./analysis";
import { FileLoader } from "./files";
import { RowStore } from "./row_store";
import { cFunctions, check, forEachStatement, quoteName, tableNames } from "./sql";

/** The user's database, and all that the page can ask of it. */
export class Session implements Methods {
  private db: Database;
  private loader: FileLoader;
  private store: RowStore;
  private goldTables: string[] = [];

  constructor(
    private sqlite: Sqlite3Static,
    private showProgress: ShowProgress,
  ) {
    this.db = new sqlite.oo1.DB();
    this.loader = new FileLoader(sqlite, showProgress);
    this.store = new RowStore(sqlite);
  }

  async openVotes(input: Input) {
    const { db, format, tables, problems } = await this.loader.open(input);
    this.db.close();
    this.db = db;
    const first = tables.find((table) => kindFromHeader(db, table)) ?? tables[0];
    return { format, first, kind: kindFromHeader(db, first), problems };
  }

  async openGold(input: Input) {
    this.closeGold();
    const { format, tables, problems } = await this.loader.addGold(this.db, input);
    this.goldTables = tables;
    return { format, first: tables[0], problems };
  }

  closeGold() {
    for (const table of this.goldTables.splice(0))
      this.db.exec(`DROP TABLE IF EXISTS main.${quoteName(table)}`);
  }

  tables() {
    return [...tableNames(this.db, "main"), ...tableNames(this.db, "temp")].map((name) => {
      try {
        return {
          name,
          columns: this.db
            .selectValues("SELECT name FROM pragma_table_info(?)", [name])
            .map(String),
        };
      } catch {
        return { name, columns: [] }; // A broken view. Choosing it shows SQLite's reason.
      }
    });
  }

  layouts(kind: string) {
    const allowed = this.db.selectValue(
      "SELECT allowed FROM crowd_options(?) WHERE option = 'layout'",
      [`kind=${kind}`],
    );
    return String(allowed ?? "long").split("|");
  }

  analyse(choices: Choices) {
    const keep = (id: string, select: string) => {
      let rows: KeptRows;
      forEachStatement(this.sqlite, this.db, select, (statement) => {
        rows = this.store.keep(id, this.db, statement);
      });
      return rows!;
    };
    return analyse(this.db, choices, keep, this.showProgress);
  }

  runScript(sql: string) {
    this.showProgress("Running the SQL");
    const c = cFunctions(this.sqlite);
    const result: ScriptResult = { changedDatabase: false, seconds: 0 };
    const start = performance.now();
    try {
      forEachStatement(this.sqlite, this.db, sql, (statement) => {
        if (c.sqlite3_column_count(statement) > 0) {
          result.rows = this.store.keep("query", this.db, statement);
          result.changedDatabase ||= !c.sqlite3_stmt_readonly(statement);
        } else {
          c.sqlite3_step(statement);
          check(this.sqlite, this.db, c.sqlite3_reset(statement));
          result.changedDatabase = true;
        }
      });
    } catch (error) {
      result.rows = undefined;
      result.error = describe(error);
    }
    result.seconds = (performance.now() - start) / 1000;
    return result;
  }

  page(id: string, order: Order | null, offset: number, limit: number) {
    return this.store.page(id, order, offset, limit);
  }

  csv(id: string, order: Order | null) {
    this.showProgress("Writing the CSV file");
    return this.store.csv(id, order);
  }
}
