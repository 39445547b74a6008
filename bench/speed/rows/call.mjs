import assert from "node:assert/strict";
import { Ajv } from "ajv";
import { createRouter, defineTool, RegistryBuilder } from "toolrack";
import { race, timedEach } from "../race.mjs";
import { search, searchArguments } from "../search-tool.mjs";

const text = JSON.stringify(searchArguments);
const validate = new Ajv().compile(search.input);
const router = createRouter(RegistryBuilder.empty().add(defineTool(search)).build());

function contender(count, call, textOf = (result) => result) {
  return async () => {
    const sample = await timedEach(count, () => call(text));
    assert.equal(textOf(sample.value), "done");
    return sample;
  };
}

const ours = {
  "Floor: JSON.parse, compiled Ajv, await": contender(20_000, (json) => {
    const args = JSON.parse(json);
    return validate(args) && search.run(args);
  }),
  "toolrack: the whole of dispatch": contender(
    5000,
    (json) => router.dispatch({ name: search.name, arguments: json }),
    (result) => result.value?.content[0].text,
  ),
};
const { peerCalls } = await import("../../peers/calls.mjs");
const peers = Object.entries(peerCalls(search)).map(([name, call]) => [name, contender(2000, call)]);
await race(
  "One call with five arguments",
  { ...ours, ...Object.fromEntries(peers) },
  { rounds: 21, warmUps: 5, unit: "µs" },
);
await router.close();
