// What the page and its worker say to each other.

/** How to read a CSV file or a sheet. An empty separator leaves the choice to the parser. */
export interface Reading {
  encoding: string;
  separator: string;
  /** If null, they are the rows above the header that have only a first cell. */
  titleRows: number | null;
  hasHeader: boolean;
}

export interface Input {
  /** One file, or a database and its write-ahead log. */
  files: File[];
  reading: Reading;
}

export type Format = "text" | "workbook" | "database";

/** Like a row of crowd_check. */
export interface Problem {
  severity: string;
  advice: string;
  problem?: string;
  count?: number;
  example?: string;
}

export interface Table {
  name: string;
  columns: string[];
}

export interface Opened {
  format: Format;
  /** The file's table to start with. */
  first: string;
  /** The kind of answer that its column names suggest. */
  kind?: string;
  problems: Problem[];
}

export interface Choices {
  source: string;
  /** The options that the form's lists have set. */
  named: Record<string, string>;
  /** The options that the user typed. */
  further: string;
  /** Those that only crowd_report takes. */
  forReport: string;
}

export type Cell = string | number | bigint | null;

/** Rows that the worker keeps, for the page to fetch a few at a time. */
export interface KeptRows {
  id: string;
  columns: string[];
  emptyColumns: string[];
  count: number;
}

export interface Order {
  column: number;
  descending: boolean;
}

export interface Failure {
  error: string;
}

export interface Analysis {
  /** The options in force, with the columns that the extension took. */
  taken: Record<string, unknown>;
  /** The arguments of the relations, as SQL. */
  sql: string;
  problems: Problem[];
  /** Absent if a problem stopped the fit. */
  fit?: {
    summaries: Record<string, Cell>[];
    tables: Record<string, KeptRows | Failure>;
    report: { html: string } | Failure;
  };
}

export interface ScriptResult {
  /** Those of the last statement that has columns. */
  rows?: KeptRows;
  error?: string;
  changedDatabase: boolean;
  seconds: number;
}

export interface Methods {
  openVotes(input: Input): Promise<Opened>;
  /** Replaces the gold file's tables. */
  openGold(input: Input): Promise<Opened>;
  closeGold(): void;
  tables(): Table[];
  layouts(kind: string): string[];
  analyse(choices: Choices): Analysis;
  runScript(sql: string): ScriptResult;
  page(id: string, order: Order | null, offset: number, limit: number): Cell[][];
  csv(id: string, order: Order | null): Blob;
}

export interface Call {
  method: keyof Methods;
  parameters: unknown[];
}

/** `share` is absent where the step's length is unknown. */
export type ShowProgress = (step: string, share?: number) => void;

export type Reply = { value: unknown } | Failure | { step: string; share?: number };
