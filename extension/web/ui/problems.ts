import type { Problem } from "../protocol";
import { element, formatCount } from "./dom";

const SEVERITIES: Record<string, string> = { error: "Error", warning: "Warning", note: "Note" };

export function problemView({ severity, advice, problem, count, example }: Problem): HTMLElement {
  const facts = [
    problem,
    count && count > 1 && `${formatCount(count)} times`,
    example && `example: ${example}`,
  ];
  const view = element(
    "div",
    { className: `problem ${severity}`, role: severity === "error" ? "alert" : null },
    element("p", {}, element("strong", {}, `${SEVERITIES[severity] ?? severity}: `), advice),
  );
  if (problem) view.append(element("small", {}, facts.filter(Boolean).join(" · ")));
  return view;
}

export const errorView = (advice: string) => problemView({ severity: "error", advice });

/** Errors come first. */
export function problemViews(problems: Problem[]): HTMLElement[] {
  const rank = ({ severity }: Problem) => Object.keys(SEVERITIES).indexOf(severity);
  return [...problems].sort((a, b) => rank(a) - rank(b)).map(problemView);
}
