import { closeSync, constants, fstatSync, openSync, readdirSync, statSync, writeSync } from "node:fs";
import type { ReadStream } from "node:tty";
import { codeOf } from "../core/errors.ts";
import { importOptional } from "../core/optional-import.ts";
import type { Channel, OutputSink } from "./channel.ts";
import { drain, inheritable } from "./descriptors.ts";
import { SH } from "./programs.ts";

interface PtyModule {
  open(options: { readonly cols: number; readonly rows: number; readonly encoding: null }): {
    readonly fd: number;
    readonly ptsName: string;
    readonly master: ReadStream;
    readonly slave: ReadStream;
  };
}

const RETRY_WRITE_MS = 10;

/** Node's terminal streams block the whole harness when the program does not read, so this writes only what fits. */
function typist(fd: number): { type(keys: string): void; stop(): void } {
  let waiting = Buffer.alloc(0);
  let timer: NodeJS.Timeout | undefined;
  const send = (): void => {
    clearTimeout(timer);
    try {
      while (waiting.length > 0) waiting = waiting.subarray(writeSync(fd, waiting));
    } catch (error) {
      if (codeOf(error) === "EAGAIN") timer = setTimeout(send, RETRY_WRITE_MS).unref();
    }
  };
  return {
    type(keys) {
      waiting = Buffer.concat([waiting, Buffer.from(keys)]);
      send();
    },
    stop: () => clearTimeout(timer),
  };
}

/** Node reopens a terminal for its stream and never closes the first descriptor, whose number the library hides. */
function descriptorsOf(device: string): readonly number[] {
  const { dev, ino } = statSync(device);
  return readdirSync("/dev/fd")
    .map(Number)
    .filter((fd) => {
      try {
        const stats = fstatSync(fd);
        return stats.dev === dev && stats.ino === ino;
      } catch {
        return false; // The listing's own descriptor.
      }
    });
}

/**
 * The library only opens the terminal. Its own `spawn` loses the end of fast output, passes on every other
 * terminal's descriptor, and keeps the harness alive.
 */
export async function openTerminal(sink: OutputSink): Promise<Channel> {
  const pty = await importOptional<PtyModule>("@lydell/node-pty", "A command with a terminal");
  const { fd, ptsName, master, slave } = pty.open({ cols: 120, rows: 40, encoding: null });
  slave.destroy();
  const leftBehind = descriptorsOf(ptsName);
  // While this stays open the master sees no hang-up, on which Node would stop reading early.
  const held = openSync(ptsName, constants.O_RDWR | constants.O_NOCTTY);
  for (const each of leftBehind) closeSync(each);
  inheritable.add(fd);
  const take = (chunk: Buffer): void => sink("stdout", chunk);
  // The library throws a read error unless someone else listens for it.
  master
    .on("data", take)
    .on("error", () => inheritable.delete(fd))
    .unref();
  const keyboard = typist(fd);
  return {
    stdio: [held, held, held],
    // A session leader that opens a terminal gets it as its controlling terminal.
    prefix: [SH, "-c", 'exec "$@" <>"$0"', ptsName],
    attach() {},
    write(keys) {
      if (!master.destroyed) keyboard.type(keys);
      return !master.destroyed;
    },
    flush: () => void (master.destroyed || drain(fd, take)),
    close() {
      keyboard.stop();
      inheritable.delete(fd);
      master.destroy();
      closeSync(held);
    },
  };
}
