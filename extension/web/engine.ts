import type { Call, Methods, Reply, ScriptResult, ShowProgress } from "./protocol";

export class Cancelled extends Error {}

interface Waiting {
  resolve(value: unknown): void;
  reject(error: Error): void;
}

export interface Program {
  workerUrl: string;
  sqlite: WebAssembly.Module;
}

/** Fetches all that the page will ever need, and then forbids it the network. */
export async function loadProgram(): Promise<Program> {
  const [script, sqlite] = await Promise.all([
    fetch("worker.js").then((response) => response.blob()),
    WebAssembly.compileStreaming(fetch("sqlite3.wasm")),
  ]);
  // Policies add up, and none can be taken back. A worker inherits them only if it is made from a
  // blob; otherwise they would depend on the server's headers.
  const policy = document.createElement("meta");
  policy.httpEquiv = "Content-Security-Policy";
  policy.content =
    "default-src 'none'; script-src 'wasm-unsafe-eval'; worker-src blob:; style-src 'unsafe-inline'; img-src data:";
  document.head.append(policy);
  return {
    workerUrl: URL.createObjectURL(new Blob([script], { type: "text/javascript" })),
    sqlite,
  };
}

/**
 * Calls the worker. A static page shares no memory with it, so the only way to stop a fit is to end
 * the worker. The next call starts another, and first repeats the calls that built the old one's state.
 */
export class Engine {
  private worker?: Worker;
  private waiting: Waiting[] = [];
  private history: Call[] = [];
  private generation = 0; // It rises at every stop.

  constructor(
    private program: Promise<Program>,
    private showProgress: ShowProgress,
  ) {}

  async call<Name extends keyof Methods>(method: Name, ...parameters: Parameters<Methods[Name]>) {
    if (method === "openVotes") this.reset();
    if (method === "analyse") this.history = this.history.filter((call) => call.method !== method);

    const generation = this.generation;
    const program = await this.program;
    if (generation !== this.generation) throw new Cancelled();
    if (!this.worker) this.start(program);
    const call = { method, parameters };
    const value = await new Promise((resolve, reject) => this.send(call, { resolve, reject }));

    const lasts =
      method === "runScript"
        ? (value as ScriptResult).changedDatabase
        : ["openVotes", "openGold", "closeGold", "analyse"].includes(method);
    if (lasts) this.history.push(call);
    return value as Awaited<ReturnType<Methods[Name]>>;
  }

  /** Every call that is under way fails with `reason`. */
  stop(reason: Error = new Cancelled()): void {
    ++this.generation;
    this.worker?.terminate();
    this.worker = undefined;
    for (const waiting of this.waiting.splice(0)) waiting.reject(reason);
  }

  /** WebAssembly never gives memory back, so each file gets a new worker. */
  private reset(): void {
    this.stop();
    this.history = [];
  }

  private start({ workerUrl, sqlite }: Program): void {
    const worker = (this.worker = new Worker(workerUrl, { type: "module" }));
    worker.onerror = (event) =>
      this.stop(
        new Error(
          `The work stopped: ${event.message ?? "no worker could start"}. Press Run to try again.`,
        ),
      );
    worker.onmessage = ({ data }: MessageEvent<Reply>) => {
      if (worker !== this.worker) return;
      if ("step" in data) this.showProgress(data.step, data.share);
      else if ("error" in data) this.waiting.shift()?.reject(new Error(data.error));
      else this.waiting.shift()?.resolve(data.value);
    };
    worker.postMessage(sqlite);
    for (const call of this.history)
      this.send(call, { resolve() {}, reject: (error) => this.stop(error) });
  }

  private send(call: Call, waiting: Waiting): void {
    this.waiting.push(waiting);
    this.worker?.postMessage(call);
  }
}
