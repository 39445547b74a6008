// The cases that every face must answer alike. Each asserts what is right, and then that the face gave exactly what a
// router in this process gives.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test, vi } from "vitest";
import { errorOf, textOf, unwrap } from "../support/results.ts";
import { patchOf } from "../support/trees.ts";
import { type Face, makePlace, type Place } from "./face.ts";
import { inProcess } from "./in-process.ts";

const adding = (path: string) => ({ input: patchOf(`*** Add File: ${path}`, "+one") });

const CASES = {
  async "a custom tool"({ call }) {
    expect(textOf(await call("greet", { name: '<b>"Zoë"</b> 🌍\n' }))).toBe('Hello, <b>"Zoë"</b> 🌍\n!');
  },

  async "a patch"({ call, read }) {
    unwrap(await call("apply_patch", adding("a.txt")));
    const input = patchOf("*** Update File: a.txt", "*** Move to: b.txt", "@@", "-one", "+two");
    expect(textOf(await call("apply_patch", { input }))).toContain("b.txt");
    expect([read("a.txt"), read("b.txt")]).toEqual([undefined, "two\n"]);
    unwrap(await call("apply_patch", { input: patchOf("*** Delete File: b.txt") }));
  },

  async "bad arguments"({ call }) {
    const error = errorOf(await call("read_file", { offset: "soon" }));
    expect(error).toEqual({ kind: "invalid-arguments", message: expect.stringMatching(/file_path[\s\S]*offset/) });
  },

  async "a refused approval, and a given one"({ call, read }) {
    const error = errorOf(await call("apply_patch", adding(".git/note"), { decision: "deny" }));
    expect(error).toEqual({ kind: "denied", message: expect.stringContaining("The user refused") });
    expect(read(".git/note")).toBeUndefined();
    unwrap(await call("apply_patch", adding(".git/note"), { decision: "once" }));
    expect(read(".git/note")).toBe("one\n");
    unwrap(await call("apply_patch", { input: patchOf("*** Delete File: .git/note") }, { decision: "once" }));
  },

  // A caller that hangs up gets no answer, so what is compared is that the handler stopped, and that calls go on.
  async cancellation({ face, call, read }) {
    const stop = new AbortController();
    const ended = face.call("wait", {}, { decision: "deny", signal: stop.signal }).catch((error) => error);
    await vi.waitFor(() => expect(read("wait.txt")).toBe("started"), 30_000);
    stop.abort();
    await vi.waitFor(() => expect(read("wait.txt")).toBe("cancelled"), 30_000);
    expect((await ended).ok).not.toBe(true);
    unwrap(await call("apply_patch", { input: patchOf("*** Delete File: wait.txt") }));
  },

  async list_modes({ call }) {
    expect(unwrap(await call("list_modes", { filter: "notes" })).structuredContent).toEqual({
      current: "code",
      modes: [
        { slug: "scribe", name: "Scribe", source: "project", capabilities: ["read", "edit"], fileRegex: "^notes/" },
      ],
    });
  },

  async "switch_mode to a custom mode"({ call, lasting }) {
    const switched = await call("switch_mode", { mode_slug: "scribe" });
    expect(unwrap(switched).structuredContent).toEqual({ mode: "scribe", previous: "code" });
    if (!lasting) return;
    expect(errorOf(await call("apply_patch", adding("c.txt"))).message).toContain("^notes/");
    expect(errorOf(await call("switch_mode", { mode_slug: "code" }, { decision: "deny" })).kind).toBe("denied");
    const back = await call("switch_mode", { mode_slug: "code" }, { decision: "once" });
    expect(unwrap(back).structuredContent).toEqual({ mode: "code", previous: "scribe" });
  },

  async "new_task in a custom mode"({ call, lasting }) {
    const started = unwrap(await call("new_task", { mode: "scribe", message: "Take notes." })).structuredContent;
    expect(started).toEqual({ taskId: expect.stringMatching(/^task_/), mode: "scribe" });
    if (!lasting) return;
    expect(errorOf(await call("apply_patch", adding("d.txt"), { task: started.taskId })).message).toContain("^notes/");
    expect(unwrap(await call("list_modes", {})).structuredContent.current).toBe("code");
  },
};

const normalised = (results: unknown, cwd: string) =>
  JSON.parse(
    JSON.stringify(results)
      .replaceAll(cwd, "CWD")
      .replace(/task_[\da-f-]{36}/g, "TASK")
      .replace(/Wall time: [\d.]+/g, "Wall time: N"),
  );

async function resultsOf(run, face: Face, { cwd }: Place, lasting: boolean) {
  const results = [];
  await run({
    face,
    lasting,
    read: (path) => (existsSync(join(cwd, path)) ? readFileSync(join(cwd, path), "utf8") : undefined),
    async call(name, args, options) {
      results.push(await face.call(name, args, { decision: "deny", ...options }));
      return results.at(-1);
    },
  });
  return normalised(results, cwd);
}

export interface Subject {
  /** Called once. */
  open(): Promise<{ face: Face; place: Place }>;
  /** False if each call is a conversation of its own, so that no later call can see a mode or a task. */
  readonly lasting?: boolean;
}

export function faceSuite({ open, lasting = true }: Subject) {
  let opened: ReturnType<typeof open> | undefined;
  afterAll(async () => (await opened?.catch(() => undefined))?.face.close?.());

  test.for(Object.entries(CASES))("%s", async ([, run], context) => {
    const reference = makePlace();
    context.onTestFinished(reference.remove);
    opened ??= open();
    const { face, place } = await opened;
    const router = await inProcess(reference);
    context.onTestFinished(() => router.close());
    expect(await resultsOf(run, face, place, lasting)).toEqual(await resultsOf(run, router, reference, lasting));
  });
}
