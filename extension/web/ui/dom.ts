/** Strings among the children become text, never markup. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]> = {},
  ...children: (Node | string)[]
) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function find<Found extends Element = HTMLElement>(
  selector: string,
  within: ParentNode = document,
) {
  const found = within.querySelector<Found>(selector);
  if (!found) throw new Error(`the page lacks ${selector}`);
  return found;
}

export function button(label: string, onclick: () => void) {
  return element("button", { type: "button", onclick }, label);
}

/** Replaces a list's choices, given as value and text, and keeps its value if that is among them. */
export function setChoices(select: HTMLSelectElement, choices: string[][], value = select.value) {
  select.replaceChildren(
    ...choices.map(([choice, text]) => new Option(text ?? choice, choice, false, choice === value)),
  );
}

export function download(content: Blob, name: string) {
  const href = URL.createObjectURL(content);
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export const formatCount = (count: number) => count.toLocaleString("en");

export function counted(count: number, one: string, several = `${one}s`) {
  return `${formatCount(count)} ${count === 1 ? one : several}`;
}
