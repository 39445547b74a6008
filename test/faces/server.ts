import { spawn } from "node:child_process";
import { once } from "node:events";
import { vi } from "vitest";
import { BIN } from "../cli/run-cli.ts";
import type { Place } from "./face.ts";
import { flagsFor } from "./in-process.ts";

const TOKEN = "a-token-for-the-faces-suite";
export const AUTHORIZATION = { authorization: `Bearer ${TOKEN}` };

export type Server = Awaited<ReturnType<typeof startServer>>;

/** The real `toolrack serve`, on loopback ports of its choice. */
export async function startServer(place: Place, defer) {
  const args = [BIN, "serve", ...flagsFor(place), "--http=0", "--grpc=0"];
  const child = spawn(process.execPath, args, { env: { ...place.env, TOOLRACK_TOKEN: TOKEN } });
  const exited = once(child, "exit");
  defer(() => child.kill() && exited);
  let log = "";
  child.stderr.on("data", (text) => (log += text));
  const said = (pattern: RegExp) =>
    vi.waitFor(() => pattern.exec(log)?.[1] ?? Promise.reject(new Error(`No address in:\n${log}`)), 30_000);
  return { url: await said(/listening on (http:\S+)\n/), grpcAddress: await said(/gRPC listening on (\S+)\n/) };
}
