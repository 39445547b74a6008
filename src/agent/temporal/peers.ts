import { importOptional } from "../../core/optional-import.ts";

interface Peers {
  activity: typeof import("@temporalio/activity");
  client: typeof import("@temporalio/client");
  worker: typeof import("@temporalio/worker");
}

const INSTALL = "@temporalio/client @temporalio/worker @temporalio/workflow @temporalio/activity";

export const importPeer = <Name extends keyof Peers>(name: Name): Promise<Peers[Name]> =>
  importOptional(`@temporalio/${name}`, "toolrack/temporal", INSTALL);
