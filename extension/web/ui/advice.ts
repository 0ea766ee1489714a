// The extension's advice, reworded where its cure is for the sqlite3 shell or for SQL.
const READING = "under “Reading the file”";

// The cause stays as the extension names it. Each pattern matches only the cure.
const FOR_READING: [RegExp, string][] = [
  [
    /drop the table and import again with .*? --skip \d+ FILE TABLE/,
    `give the number of title rows ${READING}`,
  ],
  [/drop the table and import again with .*? FILE TABLE/, `choose the separator ${READING}`],
  [
    /add a header, or drop the table, run CREATE TABLE .*? FILE t\./,
    `untick “It has a header row” ${READING}.`,
  ],
  [/and if this is an imported file, check its separator/, `or check the separator ${READING}`],
  [/; import further files with \.import --csv --skip 1|, as \.import leaves them/, ""],
];
const FOR_FORM: [RegExp, string][] = [
  [/\b([Nn]ame (?:it|them)) in the options: '(?:\w+=COLUMN(?:, )?)+'/, "$1 in the lists above."],
  [/use crowd_\w+, or pass kind=(\w+)/, "choose “$1” as the kind of answer"],
  [/use crowd_(tags|text)\b/, "choose “$1” as the kind of answer"],
  [/is given twice; keep one/, "$&, in the lists above or among the typed options"],
];

/** A database has no settings for reading, so the shell's cures stay the right ones for it. */
export function forPage(advice: string, isDatabase: boolean): string {
  const cures = isDatabase ? FOR_FORM : [...FOR_READING, ...FOR_FORM];
  return cures.reduce((text, [cure, reworded]) => text.replace(cure, reworded), advice);
}
