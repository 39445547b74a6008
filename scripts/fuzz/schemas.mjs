// Schemas with every keyword in any mix, and values that come near to fitting them.

const TYPES = ["object", "array", "string", "number", "integer", "boolean", "null"];
const REFS = ["#", "#/$defs/a", "#/$defs/b", "#/$defs/a", "#/$defs/b", "#/properties/a"];
const ODD_REFS = ["#/$defs", "#/required", "#/%", "#a", "a", "", "urn:a#/b", "//[", "#/__proto__", "#/type/0"];
const PATTERNS = ["^a", "(", "\\-", "\\p{L}", "(?i)a", "(a+)+$", "(?P<a>b)", "[", "*/", ""];

export function schemaOf(random, depth) {
  const { below, pick, list, record, json, word, number } = random;
  const child = () => (below(12) === 0 ? below(2) === 0 : schemaOf(random, depth - 1));
  const ref = () => pick(below(6) === 0 ? ODD_REFS : REFS);
  const flat = [
    ["type type type", () => (below(4) === 0 ? list(3, () => pick(TYPES)) : pick(TYPES))],
    ["enum examples", () => list(3, () => json(1))],
    ["const default example", json],
    ["minimum maximum exclusiveMinimum exclusiveMaximum multipleOf", number],
    ["minLength maxLength minItems maxItems minProperties maxProperties minContains maxContains", number],
    ["uniqueItems nullable deprecated readOnly $async exclusiveMinimum required", () => below(2) === 0],
    ["title description $comment $anchor $dynamicAnchor $id id contentEncoding contentMediaType", word],
    ["format", () => pick(["date-time", "email", "uri", "int32", "regex", "byte", word()])],
    ["pattern", () => pick(PATTERNS)],
    ["required propertyOrdering", () => list(2, word)],
    ["$ref $ref $ref $dynamicRef $recursiveRef", ref],
    ["dependentRequired dependencies", () => record(2, () => list(2, word))],
    ["discriminator", () => ({ propertyName: word(), mapping: record(2, ref) })],
    ["$schema", () => `http://json-schema.org/draft-0${pick([4, 6, 7])}/schema#`],
  ];
  const nested = [
    ["properties properties properties dependentSchemas dependencies definitions", () => record(3, child)],
    ["patternProperties", () => ({ [pick(PATTERNS)]: child() })],
    ["anyOf oneOf allOf prefixItems items", () => list(3, child)],
    ["anyOf oneOf allOf", () => [child(), child()]],
    ["items additionalProperties", child],
    ["not if then else contains propertyNames additionalItems unevaluatedItems unevaluatedProperties", child],
  ];
  const keywords = list(4, () => pick(depth > 0 && below(2) === 0 ? nested : flat));
  return Object.fromEntries(keywords.map(([names, make]) => [pick(names.split(" ")), make()]));
}

export function rootOf(random) {
  const part = () => schemaOf(random, random.below(3));
  const extra = random.below(3) === 0 ? part() : {};
  return {
    type: "object",
    properties: { a: part(), [random.word()]: part() },
    $defs: { a: part(), b: part() },
    ...extra,
  };
}

/** Among them are the forms that strict wires use: maps as lists of entries, and values as JSON text. */
export function argumentsOf(random) {
  const { oneOf, json, list, word, record, damageText, below } = random;
  const value = () =>
    oneOf(
      json,
      json,
      () => JSON.stringify(json()),
      () => list(2, () => ({ key: word(), value: json() })),
    );
  const args = { ...record(1, value), a: value() };
  return below(3) > 0 ? args : damageText(JSON.stringify(args), ["```json\n", "\n```", "9007199254740993"]);
}
