import { Type } from "typebox";
import { expect, test } from "vitest";
import { z } from "zod";
import { createPromptRegistry, definePrompt } from "../../src/agent/index.ts";
import { errorOf, unwrap } from "../support/results.ts";

const variables = Type.Object({
  text: Type.String({ description: "What to shorten." }),
  words: Type.Optional(Type.Integer({ default: 50 })),
  tags: Type.Optional(Type.Array(Type.String())),
});
const prompt = (changes = {}) =>
  definePrompt({
    name: "brief",
    version: 1,
    description: "d",
    variables,
    template: "{{text}}|{{ words }}|{{tags}}",
    ...changes,
  });

test("variables are typed, coerced and defaulted", () => {
  expect(unwrap(prompt().render({ text: "a" }))).toBe("a|50|");
  expect(unwrap(prompt().render({ text: "a", words: "3", tags: ["x"] }))).toBe('a|3|["x"]');
  expect(errorOf(prompt().render({ text: "a", words: "few" })).message).toContain("words: must be integer");
  expect(errorOf(prompt().render({})).message).toContain("text: is required");
  expect(errorOf(prompt().render({ text: "a", word: 1 })).message).toContain('mean "words"?');
});

test("inserted text stays text, and a slot can be escaped", () => {
  const rendered = prompt({ template: "{{text}} \\{{other}} {{ a + b }}" }).render({ text: "{{words}} $& \\{{text}}" });
  expect(unwrap(rendered)).toBe("{{words}} $& \\{{text}} {{other}} {{ a + b }}");
});

test("arguments are listed, from zod too", () => {
  const fromZod = z.object({
    text: z.string().describe("What to shorten."),
    words: z.int().default(50),
    tags: z.array(z.string()).optional(),
  });
  for (const each of [variables, fromZod]) {
    expect(prompt({ variables: each }).arguments).toEqual([
      { name: "text", description: "What to shorten.", required: true },
      { name: "words", required: false },
      { name: "tags", required: false },
    ]);
  }
});

test("a registry gives the latest version unless asked for another", () => {
  const plain = definePrompt({ name: "ask", version: 1, description: "d", template: "Why?" });
  const registry = createPromptRegistry([prompt({ version: 2 }), prompt({ version: 10 }), prompt(), plain]);
  expect(registry.list().map(({ name, version }) => [name, version])).toEqual([
    ["ask", 1],
    ["brief", 10],
  ]);
  expect(unwrap(registry.get("brief", 2)).version).toBe(2);
  expect(unwrap(unwrap(registry.get("ask")).render({}))).toBe("Why?");
  expect(errorOf(registry.get("brief", 3)).message).toContain("It has 10, 2, 1.");
  expect(errorOf(registry.get("breif")).message).toContain('mean "brief"?');
});

test("an author's mistakes throw", () => {
  expect(() => prompt({ template: "{{txt}}" })).toThrow('mean "text"?');
  expect(() => prompt({ version: "1" })).toThrow("whole number");
  expect(() => createPromptRegistry([prompt(), prompt()])).toThrow("version 1 twice");
});
