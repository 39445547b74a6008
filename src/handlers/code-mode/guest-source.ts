/**
 * Runs inside QuickJS before the script, and makes its globals. It is a function of `send`, the one way out, which
 * takes and gives only strings. A script can tamper with all of this, so no limit rests on it.
 */
export const GUEST_SOURCE: string = String.raw`(send, callsInFlight) => {
  const { parse, stringify } = JSON;
  const plain = (_key, value) => {
    if (value instanceof Map) return Object.fromEntries(value);
    if (value instanceof Set) return [...value];
    if (value instanceof Error) return { name: value.name, message: value.message, kind: value.kind };
    if (value instanceof Promise) return "[a promise that was not awaited]";
    return typeof value === "bigint" ? String(value) : value;
  };
  const show = (value) => {
    if (typeof value !== "object" || value === null || value instanceof Error || value instanceof RegExp) return String(value);
    try {
      return stringify(value, plain) ?? "undefined";
    } catch (error) {
      return "[not JSON: " + error.message + "]";
    }
  };
  const print = (...values) => void send("text", values.map(show).join(" "));
  const explain = (error) => {
    if (!(error instanceof Error)) return "Uncaught " + show(error);
    const frames = String(error.stack).split("\n").filter((frame) => frame.includes("script.js:")).slice(0, 5);
    return [error.name + (error.kind ? " (" + error.kind + ")" : "") + ": " + error.message, ...frames, ...adviceOn(error)].join("\n");
  };
  const adviceOn = (error) => {
    if (error instanceof SyntaxError && !isStarted)
      return ["Nothing ran. Send plain JavaScript, with no import, export or type annotations."];
    const name = error instanceof ReferenceError && /^'(.+)' is not defined/.exec(error.message)?.[1];
    if (name && isListed(name)) return ["Call it as tools." + name + "(args)."];
    const isOfHost = /^(require|process|Buffer|fetch|fs|URL|URLSearchParams|TextEncoder|TextDecoder|atob|btoa|structuredClone|Intl|crypto)$/;
    return name && isOfHost.test(name) ? ["A script has no Node or web APIs. Use tools, or the language itself."] : [];
  };
  let isStarted = false;

  const waiting = new Map();
  const queued = [];
  let lastId = 0;
  let inFlight = 0;
  const dispatch = () => {
    for (; inFlight < callsInFlight && queued.length > 0; inFlight++) send("call", ...queued.shift());
  };
  const call = (name, args) => {
    const error = new Error(); // Made here, so that its stack has the script's line.
    return new Promise((resolve, reject) => {
      const json = stringify(args ?? {}, (key, value) => {
        if (value instanceof Promise) throw new TypeError("The arguments of " + name + " hold a promise. Await it first.");
        return plain(key, value);
      });
      waiting.set(++lastId, (answer) => {
        inFlight--;
        dispatch();
        const result = parse(answer);
        if (result.ok) resolve(result.value);
        else reject(Object.assign(error, { name: "ToolError", tool: name }, result.error));
      });
      queued.push([String(lastId), name, json ?? "null"]);
      dispatch();
    });
  };

  let listed;
  const allTools = () => (listed ??= parse(send("tools")));
  const isListed = (name) => allTools().some((tool) => tool.name === name);
  // Any name is passed on, so that the router explains a wrong one, and a tool that appears later can be called.
  const method = (name) => {
    if (typeof name !== "string" || (["then", "toJSON"].includes(name) && !isListed(name))) return undefined;
    return (args) => call(name, args);
  };
  const image = (value) => {
    const blocks = [value?.content ?? value].flat();
    const images = blocks.map((each) => (typeof each === "string" ? each : (each?.image_url ?? (each?.type !== "audio" && each?.data))));
    if (!images.some(Boolean)) throw new TypeError("image() takes an image block, a list that holds one, or a data: URL.");
    for (const data of images) if (data) send("image", String(data));
  };

  Object.defineProperty(globalThis, "ALL_TOOLS", { get: allTools });
  Object.assign(globalThis, {
    tools: new Proxy({}, {
      get: (_, name) => method(name),
      has: (_, name) => isListed(name),
      ownKeys: () => allTools().map((tool) => tool.name),
      getOwnPropertyDescriptor: (_, name) => (isListed(name) ? { value: method(name), enumerable: true, configurable: true } : undefined),
    }),
    text: print,
    console: { log: print, info: print, warn: print, error: print, debug: print, dir: (value) => print(value), table: (value) => print(value) },
    image,
    store: (key, value) => void send("store", String(key), stringify(value, plain) ?? ""),
    load: (key) => {
      const json = send("load", String(key));
      return json ? parse(json) : undefined;
    },
    setTimeout: (callback, ms, ...args) => {
      if (typeof callback !== "function") throw new TypeError("setTimeout takes a function.");
      send("timer", String(++lastId), String(Number(ms)));
      waiting.set(lastId, () => callback(...args));
      return lastId;
    },
    clearTimeout: (id) => {
      if (send("clear", String(id))) waiting.delete(id);
    },
    exit: () => {
      send("end");
      throw undefined;
    },
  });

  const failed = (error) => void send("fail", explain(error));
  return {
    failed,
    start: (script) => {
      isStarted = true;
      script().then((value) => {
        if (value !== undefined) print(value);
        send("end");
      }).catch(failed);
    },
    resume: (id, answer) => {
      const next = waiting.get(Number(id));
      waiting.delete(Number(id));
      next?.(answer);
    },
  };
}`;
