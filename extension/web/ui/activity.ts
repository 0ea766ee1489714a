import { Cancelled } from "../engine";
import { describe } from "../errors";
import { find } from "./dom";

/** The bar with the progress and the cancel button. It shows while any task is under way. */
export class Activity {
  private bar = find("#activity");
  private step = find("#step");
  private progress = find<HTMLProgressElement>("#progress");
  private cancel = find("#cancel");
  private tasks = 0;
  private focusBefore: Element | null = null;

  constructor(onCancel: () => void) {
    this.cancel.onclick = onCancel;
    addEventListener("keydown", ({ key }) => {
      if (key === "Escape" && this.tasks > 0) onCancel();
    });
  }

  show(step: string, share?: number): void {
    if (this.step.textContent !== `${step}…`) this.step.textContent = `${step}…`;
    if (share === undefined) this.progress.removeAttribute("value");
    else this.progress.value = share;
  }

  /** Runs a task. If it fails, `onFailure` gets the cause; if it is cancelled, nothing. */
  async during(task: () => Promise<void>, onFailure: (cause?: string) => void): Promise<void> {
    if (this.tasks++ === 0) {
      this.focusBefore = document.activeElement;
      this.show("Working");
      this.bar.hidden = false;
    }
    try {
      await task();
    } catch (error) {
      onFailure(error instanceof Cancelled ? undefined : describe(error));
    } finally {
      if (--this.tasks === 0) {
        if (document.activeElement === this.cancel && this.focusBefore instanceof HTMLElement)
          this.focusBefore.focus();
        this.bar.hidden = true;
      }
    }
  }
}
