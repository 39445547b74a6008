import { raceBodies } from "../bodies.mjs";

await raceBodies(false, { toolrack: "checked and shrunk, as no peer is" });
