import { raceBodies } from "../bodies.mjs";

await raceBodies(true, { "AI SDK": "only sets the flag", LangChain: "only sets the flag" });
