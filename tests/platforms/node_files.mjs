// SQLite's WebAssembly build keeps its files in memory. The tests share theirs with other
// processes, so this makes it use real ones. A folder beside a file is its one, exclusive, lock.
import fs from "node:fs";
import os from "node:os";

export function useNodeFiles({ capi, wasm, vfs }) {
  const files = new Map();
  const heap = (start, size) => wasm.heap8u().subarray(start >>> 0, (start >>> 0) + size);
  const ok = () => capi.SQLITE_OK;
  const answer = (out, value, type = "i32") => ok(wasm.poke(out, value, type));

  const io = new capi.sqlite3_io_methods();
  io.$iVersion = 1;
  const ioMethods = {
    xRead(file, to, size, offset) {
      const bytes = heap(to, size).fill(0);
      const count = fs.readSync(files.get(file).descriptor, bytes, 0, size, Number(offset));
      return count < size ? capi.SQLITE_IOERR_SHORT_READ : ok();
    },
    xWrite: (file, from, size, offset) =>
      ok(fs.writeSync(files.get(file).descriptor, heap(from, size), 0, size, Number(offset))),
    xTruncate: (file, size) => ok(fs.ftruncateSync(files.get(file).descriptor, Number(size))),
    xFileSize: (file, out) =>
      answer(out, BigInt(fs.fstatSync(files.get(file).descriptor).size), "i64"),
    xLock(file) {
      const state = files.get(file);
      // This gives nothing if the folder is already there.
      state.locked ||= fs.mkdirSync(`${state.path}.lock`, { recursive: true });
      return state.locked ? ok() : capi.SQLITE_BUSY;
    },
    xUnlock(file, level) {
      const state = files.get(file);
      if (state.locked && level === capi.SQLITE_LOCK_NONE) {
        fs.rmdirSync(`${state.path}.lock`);
        state.locked = false;
      }
      return ok();
    },
    xClose(file) {
      ioMethods.xUnlock(file, capi.SQLITE_LOCK_NONE);
      return ok(fs.closeSync(files.get(file).descriptor));
    },
    xCheckReservedLock: (file, out) => answer(out, 0),
    xSync: ok,
    xFileControl: () => capi.SQLITE_NOTFOUND,
    xSectorSize: () => 4096,
    xDeviceCharacteristics: () => 0,
  };

  const system = new capi.sqlite3_vfs();
  const stock = new capi.sqlite3_vfs(capi.sqlite3_vfs_find(null));
  system.$iVersion = 2;
  system.$szOsFile = capi.sqlite3_file.structInfo.sizeof;
  system.$mxPathname = 1024;
  system.$xRandomness = stock.$xRandomness;
  system.$xCurrentTimeInt64 = stock.$xCurrentTimeInt64;
  const systemMethods = {
    xOpen(_, name, file, flags, out) {
      const path = name ? wasm.cstrToJs(name) : `${os.tmpdir()}/sqlite-${crypto.randomUUID()}`;
      const { O_RDONLY, O_RDWR, O_CREAT } = fs.constants;
      const mode =
        (flags & capi.SQLITE_OPEN_READWRITE ? O_RDWR : O_RDONLY) |
        (flags & capi.SQLITE_OPEN_CREATE ? O_CREAT : 0);
      try {
        files.set(file, { path, descriptor: fs.openSync(path, mode) });
      } catch {
        return capi.SQLITE_CANTOPEN;
      }
      if (flags & capi.SQLITE_OPEN_DELETEONCLOSE) fs.rmSync(path);
      wasm.pokePtr(file, io.pointer);
      return out ? answer(out, flags) : ok();
    },
    xDelete: (_, name) => ok(fs.rmSync(wasm.cstrToJs(name), { force: true })),
    xAccess: (_, name, flags, out) => answer(out, +fs.existsSync(wasm.cstrToJs(name))),
    xFullPathname: (_, name, size, out) => ok(wasm.cstrncpy(out, name, size)),
    xSleep(_, microseconds) {
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, microseconds / 1000);
      return microseconds;
    },
    xGetLastError: () => 0,
  };

  vfs.installVfs({
    io: { struct: io, methods: ioMethods },
    vfs: { struct: system, methods: systemMethods, name: "node", asDefault: true },
  });
}
