// Puts the user's files into the database.
import type { Database, Sqlite3Static } from "sqlite-crowd-wasm";
import { describe } from "../errors";
import type { Format, Input, Problem, ShowProgress } from "../protocol";
import { formatOf, parseText, parseWorkbook } from "./parsers";
import { freeTableName, quoteName, quoteText, tableNames } from "./sql";
import { TableWriter } from "./table_writer";

// Text must fit in one string, and a workbook unpacks to many times its size.
const MOST_MEGABYTES: Record<Format, number> = { text: 500, workbook: 50, database: 1000 };

export interface Loaded {
  format: Format;
  tables: string[];
  problems: Problem[];
}

export class FileLoader {
  private copies = 0;

  constructor(
    private sqlite: Sqlite3Static,
    private showProgress: ShowProgress,
  ) {}

  /** A new database. An SQLite file keeps its views and models. */
  async open(input: Input): Promise<Loaded & { db: Database }> {
    return this.read(input, async (file, format, log) => {
      const path = format === "database" ? await this.copy(file, log) : ":memory:";
      const db = new this.sqlite.oo1.DB(path);
      try {
        // Without shared memory, SQLite opens a file in WAL mode only under this lock.
        db.exec("PRAGMA locking_mode = exclusive");
        if (format !== "database") return { db, ...(await this.import(db, file, format, input)) };
        return { db, format, ...this.inspect(db, "main", file, log) };
      } catch (error) {
        db.close();
        throw error;
      }
    });
  }

  /** Adds a file's tables to the main schema, where the user's views can reach them. */
  async addGold(db: Database, input: Input): Promise<Loaded> {
    return this.read(input, async (file, format, log) => {
      if (format !== "database") return this.import(db, file, format, input, "gold");
      db.exec(`ATTACH ${quoteText(await this.copy(file, log))} AS gold_file`);
      try {
        const { tables, problems } = this.inspect(db, "gold_file", file, log);
        const copies = db.savepoint(() =>
          tables.map((table) => {
            const name = freeTableName(db, `gold_${table}`);
            db.exec(
              `CREATE TABLE ${quoteName(name)} AS SELECT * FROM gold_file.${quoteName(table)}`,
            );
            return name;
          }),
        );
        return { format, tables: copies, problems };
      } finally {
        db.exec("DETACH gold_file");
      }
    });
  }

  private async read<Result extends Loaded>(
    { files }: Input,
    load: (file: File, format: Format, log?: File) => Promise<Result>,
  ): Promise<Result> {
    const [file, ...others] = files.filter(({ name }) => !/-(wal|shm)$/.test(name));
    if (!file) throw new Error("Choose the database itself, together with its -wal file.");
    if (others.length > 0) throw new Error("Choose one file at a time. Gold has its own button.");
    try {
      this.showProgress(`Reading ${file.name}`);
      const format = await formatOf(file);
      if (file.size > MOST_MEGABYTES[format] * 1e6) {
        throw new Error(
          `it is over the page’s limit of ${MOST_MEGABYTES[format]} MB for this format. ` +
            `${format === "workbook" ? "Save it as CSV" : "Use the native extension"}.`,
        );
      }
      const loaded = await load(
        file,
        format,
        files.find(({ name }) => name === `${file.name}-wal`),
      );
      if (loaded.tables.length > 0) return loaded;
      throw new Error("it is empty. It needs a header row, such as item,worker,label, and votes.");
    } catch (cause) {
      const changed = cause instanceof DOMException; // The browser holds only a link to the file.
      const reason = changed
        ? "it has changed or moved, or is a folder. Choose it again."
        : describe(cause);
      throw new Error(`Cannot read ${file.name}: ${reason}`, { cause });
    }
  }

  /** Returns a path in SQLite's own file system, which is in memory. */
  private async copy(file: File, log?: File): Promise<string> {
    const path = `/copy-${++this.copies}`;
    const { capi } = this.sqlite;
    if (file.size > 0) capi.sqlite3_js_posix_create_file(path, await file.arrayBuffer());
    if (log?.size) capi.sqlite3_js_posix_create_file(`${path}-wal`, await log.arrayBuffer());
    return path;
  }

  private inspect(db: Database, schema: string, file: File, log?: File) {
    const lacksLog = !log && db.selectValue(`PRAGMA ${schema}.journal_mode`) === "wal";
    const advice =
      `If ${file.name}-wal lies beside ${file.name}, it holds the latest changes: ` +
      "choose both files together.";
    const tables = tableNames(db, schema);
    if (tables.length === 0)
      throw new Error(`it has no tables. ${lacksLog ? advice : "Choose another file."}`);
    return { tables, problems: lacksLog ? [{ severity: "note", advice }] : [] };
  }

  /** A text file gives one table, and a workbook one for each sheet. */
  private async import(
    db: Database,
    file: File,
    format: Format,
    { reading }: Input,
    role?: "gold",
  ) {
    const loaded: Loaded = { format, tables: [], problems: [] };
    const write = (name: string, fill: (writer: TableWriter) => void) => {
      const writer = new TableWriter(this.sqlite, db, freeTableName(db, name), reading);
      try {
        db.savepoint(() => {
          fill(writer);
          writer.finish();
        });
      } finally {
        writer.close();
      }
      if (writer.isEmpty) return;
      loaded.tables.push(writer.name);
      loaded.problems.push(...writer.problems(file.name));
    };

    const bytes = await file.arrayBuffer();
    if (format === "workbook") {
      for (const { sheet, rows } of await parseWorkbook(bytes)) {
        write(role ? `${role}_${sheet}` : sheet, (writer) =>
          rows.forEach((row) => writer.add(row)),
        );
      }
      return loaded;
    }
    let shown = 0;
    write(role ?? "labels", (writer) =>
      parseText(bytes, reading, (cells, share) => {
        writer.add(cells);
        if (share > shown + 0.02) this.showProgress(`Reading ${file.name}`, (shown = share));
      }),
    );
    return loaded;
  }
}
