import { readFileSync } from "node:fs";
import { join } from "node:path";
import { spawn } from "@lydell/node-pty";
import { BIN } from "../cli/run-cli.ts";
import type { Face, Place } from "./face.ts";
import { flagsFor } from "./in-process.ts";

const PROMPT = "Allow? [y]";

/** `toolrack call --json` in a real terminal, where its user types the answers and Ctrl-C. */
export const commandFace = (place: Place): Face => ({
  async call(name, args, { decision, signal }) {
    const stdout = join(place.root, "stdout.json");
    const argv = [process.execPath, BIN, "call", name, "--json", "--args", JSON.stringify(args), ...flagsFor(place)];
    const terminal = spawn("sh", ["-c", 'exec "$@" >"$0"', stdout, ...argv], { env: place.env });
    let screen = "";
    const watching = terminal.onData((text) => {
      screen += text;
      if (!screen.includes(PROMPT)) return;
      watching.dispose();
      terminal.write(decision === "once" ? "y\r" : "n\r");
    });
    signal?.addEventListener("abort", () => terminal.write("\x03"));
    await new Promise((resolve) => terminal.onExit(resolve));
    return JSON.parse(readFileSync(stdout, "utf8"));
  },
});
