import example from "../../sql/example.csv";
import { Engine, loadProgram } from "./engine";
import { describe } from "./errors";
import { kindOf } from "./kinds";
import { Activity } from "./ui/activity";
import { forPage } from "./ui/advice";
import { ChoicesForm } from "./ui/choices_form";
import { find } from "./ui/dom";
import { FileField } from "./ui/file_field";
import { errorView, problemViews } from "./ui/problems";
import { describeFit, Results } from "./ui/results";
import { SqlBox } from "./ui/sql_box";

const program = loadProgram().catch((error) => {
  throw new Error(
    `SQLite could not be loaded (${describe(error)}). The page needs a current browser, and a ` +
      "web server such as ./run web.",
  );
});
const engine = new Engine(program, (step, share) => activity.show(step, share));
const activity = new Activity(stop);
const form = new ChoicesForm(update);
const results = new Results({ engine, activity });
const sqlBox = new SqlBox({ engine, activity }, (tables) => form.setTables(tables));
const problems = find("#problems");
const outcome = find("#outcome");

const gold = new FileField(find("#gold"), update);
const votes = new FileField(find("#votes"), (isNewFile) => {
  if (isNewFile) {
    gold.set([]);
    form.clear();
  }
  update();
});

let latestUpdate = 0;
let isUpdating = false;

function stop(): void {
  sqlBox.clearOutput();
  engine.stop();
}

/** Reads a file if it, or the way to read it, has changed. */
async function open(
  field: FileField,
  method: "openVotes" | "openGold",
): Promise<string | undefined> {
  if (field.opened || !field.input) return undefined;
  field.opened = await engine.call(method, field.input);
  field.showSettingsFor(field.opened.format);
  return field.opened.first;
}

async function analyse(): Promise<void> {
  if (!votes.opened) {
    gold.opened = undefined; // It goes with the old database.
    sqlBox.clearOutput();
    find("#sql").hidden = true;
  }
  const source = await open(votes, "openVotes");
  form.setKind(votes.opened?.kind);
  form.setLayouts(await engine.call("layouts", form.kind));
  find("#sql").hidden = false;
  if (source) form.setTables(await engine.call("tables"), { source });
  if (!gold.opened) await engine.call("closeGold");
  const goldTable = await open(gold, "openGold");
  form.setTables(await engine.call("tables"), { gold: goldTable });

  const analysis = await engine.call("analyse", form.choices);
  form.showTaken(analysis.taken);
  sqlBox.suggest(`SELECT * FROM crowd_agreement(${analysis.sql});`);
  const found = [
    ...(votes.opened?.problems ?? []),
    ...(gold.opened?.problems ?? []),
    ...analysis.problems,
  ].map((problem) => {
    const field = gold.opened && /\bthe gold\b/.test(problem.advice) ? gold : votes;
    const advice = forPage(problem.advice, field.opened?.format === "database");
    if (advice.includes("Reading the file")) field.revealSettings();
    return { ...problem, advice };
  });
  if (analysis.fit) await results.show(analysis.fit, kindOf(analysis.taken).tables);
  problems.replaceChildren(...problemViews(found));
  outcome.textContent = analysis.fit ? describeFit(analysis.fit) : "";
}

/** Brings the results up to date with the files and the form. */
function update(): void {
  if (isUpdating) stop();
  const thisUpdate = ++latestUpdate;
  isUpdating = true;
  results.hide();
  problems.replaceChildren();
  outcome.textContent = "";
  find("#settings").hidden = false;

  const onFailure = (cause?: string) => {
    if (thisUpdate !== latestUpdate) return;
    if (cause === undefined) {
      outcome.textContent = "Cancelled. Press Run to start again.";
      return;
    }
    problems.replaceChildren(errorView(cause));
    find("#settings").hidden = !votes.opened;
    if (cause.includes("Reading the file")) (votes.opened ? gold : votes).revealSettings();
  };
  void activity.during(analyse, onFailure).then(() => {
    if (thisUpdate === latestUpdate) isUpdating = false;
  });
}

votes.acceptDrops(document.documentElement);
gold.acceptDrops(find("#gold"));
find("#example").onclick = () => votes.take([new File([example], "example.csv (simulated)")]);
find("#remove-gold").onclick = () => {
  find("#gold .choose").focus();
  gold.take([]);
};
program.catch((error) => problems.replaceChildren(errorView(describe(error))));
