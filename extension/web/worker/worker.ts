// The first message is the compiled SQLite. Every later one is a call, and is answered in order.
import init from "sqlite-crowd-wasm";
import { describe } from "../errors";
import type { Call, Reply } from "../protocol";
import { Session } from "./session";

const reply = (message: Reply) => postMessage(message);

// The page stores nothing, so SQLite need not set up the browser's storage.
const storage = { kvvfs: true, opfs: true, "opfs-sahpool": true, "opfs-wl": true };
Object.assign(globalThis, { sqlite3ApiConfig: { disable: { vfs: storage }, warn() {} } });

onmessage = ({ data: module }: MessageEvent<WebAssembly.Module>) => {
  const ready = init({ module }).then(
    (sqlite) => new Session(sqlite, (step, share) => reply({ step, share })),
  );
  let last = Promise.resolve();
  onmessage = ({ data: { method, parameters } }: MessageEvent<Call>) => {
    last = last.then(async () => {
      try {
        const session = await ready;
        reply({ value: await Reflect.apply(session[method], session, parameters) });
      } catch (error) {
        reply({ error: describe(error) });
      }
    });
  };
};
