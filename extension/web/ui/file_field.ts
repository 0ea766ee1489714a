import type { Format, Input, Opened } from "../protocol";
import { find } from "./dom";

/** A place to drop or choose a file, with the settings for reading it. */
export class FileField {
  /** What the worker made of the file; absent until it has read it with the present settings. */
  opened?: Opened;
  private files: File[] = [];
  private settings: HTMLDetailsElement;

  constructor(
    private root: HTMLElement,
    private onChange: (isNewFile: boolean) => void,
  ) {
    root.append(find<HTMLTemplateElement>("#reading").content.cloneNode(true));
    this.settings = find("details", root);
    this.settings.onchange = () => {
      this.opened = undefined;
      onChange(false);
    };
    const picker = find<HTMLInputElement>("[type=file]", root);
    find(".choose", root).onclick = () => picker.click();
    picker.onchange = () => {
      if (picker.files?.length) this.take([...picker.files]);
      picker.value = ""; // So that the same file, once corrected, can be chosen again.
    };
  }

  get input(): Input | undefined {
    if (this.files.length === 0) return undefined;
    const field = (name: string) => find<HTMLInputElement>(`[name=${name}]`, this.settings);
    const reading = {
      encoding: field("encoding").value,
      separator: field("separator").value,
      titleRows: field("titleRows").value ? Math.floor(field("titleRows").valueAsNumber) : null,
      hasHeader: field("hasHeader").checked,
    };
    return { files: this.files, reading };
  }

  /** Files that are dropped anywhere in `area` come here. */
  acceptDrops(area: HTMLElement): void {
    area.ondragover = (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      event.stopPropagation();
      this.root.classList.add("dropping");
    };
    area.ondragleave = () => this.root.classList.remove("dropping");
    area.ondrop = (event) => {
      if (!event.dataTransfer?.files.length) return;
      event.preventDefault();
      event.stopPropagation();
      this.root.classList.remove("dropping");
      this.take([...event.dataTransfer.files]);
    };
  }

  take(files: File[]): void {
    this.set(files);
    this.onChange(true);
  }

  /** Like take, but tells nobody. */
  set(files: File[]): void {
    this.files = files;
    this.opened = undefined;
    this.root.classList.toggle("filled", files.length > 0);
    find(".name", this.root).textContent = files.map(({ name }) => name).join(", ");
    find<HTMLFormElement>("form", this.settings).reset();
    this.settings.open = false;
    this.showSettingsFor(files.length > 0 ? "text" : undefined);
  }

  showSettingsFor(format?: Format): void {
    this.settings.hidden = !format || format === "database";
    for (const label of this.settings.querySelectorAll<HTMLElement>(".for-text"))
      label.hidden = format !== "text";
  }

  revealSettings(): void {
    this.settings.open = true;
  }
}
