// From a file's bytes to rows. Errors are the rest of a sentence that starts "Cannot read FILE: ".
import Papa from "papaparse";
import readWorkbook from "read-excel-file/universal";
import { describe } from "../errors";
import type { Format, Reading } from "../protocol";
import type { FileCell } from "./table_writer";

const SAVE_AGAIN = "Save it from a spreadsheet as .xlsx, or as “CSV UTF-8”";

export async function formatOf(file: File): Promise<Format> {
  if (/\.(jsonl?|ndjson|parquet|ods|numbers|pdf|docx?|gz|zip)$/i.test(file.name)) {
    throw new Error(
      "the page reads CSV, TSV, .xlsx and SQLite files. Unpack it or save it as one of those; " +
        "for JSON and Parquet, use the command sqlite-crowd.",
    );
  }
  const start = await file.slice(0, 16).text();
  if (start === "SQLite format 3\0" || /\.(db|sqlite)3?$/i.test(file.name)) return "database";
  if (start.startsWith("PK\x03\x04") || /\.xls[xmb]?$/i.test(file.name)) return "workbook";
  return "text";
}

function decode(bytes: ArrayBuffer, encoding: string): string {
  const cure =
    `${SAVE_AGAIN}, or choose its encoding under “Reading the file”. ` +
    "Excel often writes Windows-1252, or UTF-16LE for “Unicode Text”.";
  let text;
  try {
    text = new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch (cause) {
    const damaged = new TextDecoder(encoding).decode(bytes);
    const line = damaged.slice(0, damaged.indexOf("\uFFFD")).split(/\r\n?|\n/).length;
    throw new Error(`line ${line} has bytes that are not ${encoding} text. ${cure}`, { cause });
  }
  if (text.includes("\0"))
    throw new Error(`it has zero bytes, so it is not ${encoding} text. ${cure}`);
  return text;
}

/** Title lines without a separator would mislead the parser's guess. */
function guessSeparator(text: string): string {
  const start = text.slice(0, 1e6).replace(/^(?:[^,;\t|\n]*\n){1,20}/, "");
  return Papa.parse(start, { newline: "\n", skipEmptyLines: true, preview: 1 }).meta.delimiter;
}

export function parseText(
  bytes: ArrayBuffer,
  reading: Reading,
  visit: (cells: FileCell[], share: number) => void,
): void {
  // The parser takes one kind of line end, and files that were joined may have several.
  const whole = decode(bytes, reading.encoding).replace(/\r\n?/g, "\n");
  // Excel's first line, which it does not show or count as a row.
  const [declaration = "", declared] = /^"?sep=(.)"?[,;\t]*\n/i.exec(whole) ?? [];
  const text = whole.slice(declaration.length);
  let row = 0;
  Papa.parse<string[]>(text, {
    delimiter: reading.separator || declared || guessSeparator(text),
    newline: "\n",
    skipEmptyLines: true,
    fastMode: false, // It would first split the whole text, which is slower for a large file.
    step({ data, errors, meta }) {
      ++row;
      if (errors.some((error) => error.type === "Quotes")) {
        throw new Error(
          `a quoted cell in row ${row} is not closed properly. Close it, and double each quote ` +
            `inside it, as in "5"" nails"; or check the separator under “Reading the file”.`,
        );
      }
      visit(data, meta.cursor / text.length);
    },
  });
}

/** Dates become ISO 8601 text, and booleans what a spreadsheet shows. */
function sheetCell(value: unknown): FileCell {
  if (value instanceof Date) return value.toISOString().replace(/(T00:00:00)?\.000Z$|Z$/, "");
  if (typeof value === "boolean") return value ? "TRUE" : "FALSE";
  return typeof value === "number" ? value : String(value ?? "");
}

export async function parseWorkbook(bytes: ArrayBuffer) {
  try {
    const sheets = await readWorkbook(bytes, { trim: false });
    return sheets.map(({ sheet, data }) => ({
      sheet,
      rows: data.map((row) => row.map(sheetCell)),
    }));
  } catch (cause) {
    const reason = describe(cause).replace(/\.$/, "");
    throw new Error(
      `it is no readable .xlsx workbook (${reason}). ${SAVE_AGAIN}, with no password.`,
      {
        cause,
      },
    );
  }
}
