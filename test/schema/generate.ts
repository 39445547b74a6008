import fc from "fast-check";

const KEYS = ["a", "b", "kind", "null", "json", "key", "value", "other_keys", "entries", "$top", "type"];
const SCALARS = [null, true, false, 0, 1, 7, -2.5, "", "x", "ab", "1", "[]", '{"a":1}', "null", 'q"'];

const key = fc.constantFrom(...KEYS);
const literal = fc.constantFrom(...SCALARS);

/** Root schemas. With `sealed`, no object merely tolerates a key, so every valid value must be sayable. */
export function schemas(sealed: boolean) {
  const { root } = fc.letrec((tie) => {
    const fields = fc.dictionary(key, tie("node"), { maxKeys: 3, noNullPrototype: true });
    const others = fc.oneof(fc.boolean(), tie("node"), ...(sealed ? [] : [fc.constant(undefined)]));
    const object = fc.tuple(fields, fc.subarray(KEYS), others).map(([properties, wanted, additionalProperties]) => ({
      type: "object",
      properties,
      required: wanted.filter((name) => name in properties),
      ...(additionalProperties !== undefined && { additionalProperties }),
    }));
    const several = fc.array(tie("node"), { minLength: 1, maxLength: 3 });
    const leaf = fc.oneof(
      fc.constantFrom("string", "integer", "number", "boolean", "null", "array", "object").map((type) => ({ type })),
      fc
        .subarray(["string", "integer", "boolean", "null", "array", "object"], { minLength: 1 })
        .map((type) => ({ type })),
      fc.uniqueArray(literal, { minLength: 1, maxLength: 3 }).map((values) => ({ enum: values })),
      fc.constantFrom(
        true,
        {},
        { const: { a: [1] } },
        { type: "integer", enum: [0, 1, 7] },
        { type: "string", minLength: 2 },
        { type: "string", pattern: "^(?!x)" },
        { type: "number", exclusiveMinimum: 0, maximum: 5 },
        { maxLength: 1 },
        { not: { type: "string" } },
        { $ref: "#/$defs/Shared" },
        { $ref: "#/$defs/Tree", description: "A tree." },
      ),
    );
    const node = fc.oneof(
      { maxDepth: 3, depthSize: "medium" },
      leaf,
      object,
      tie("node").map((items) => ({ type: "array", items })),
      tie("node").map((additionalProperties) => ({ type: "object", additionalProperties })),
      several.map((prefixItems) => ({ type: "array", prefixItems })),
      several.map((anyOf) => ({ anyOf })),
      several.map((oneOf) => ({ oneOf })),
      several.map((allOf) => ({ allOf })),
    );
    const objects = fc.array(object, { minLength: 2, maxLength: 3 });
    return {
      node,
      root: fc.oneof(
        { arbitrary: object, weight: 4 },
        { arbitrary: objects.map((anyOf) => ({ anyOf })), weight: 1 },
        { arbitrary: objects.map((oneOf) => ({ type: "object", oneOf })), weight: 1 },
      ),
    };
  });
  const closed = (properties) => ({ type: "object", properties, additionalProperties: false });
  const $defs = {
    Shared: closed({ a: { type: ["string", "null"] }, b: { type: "object" } }),
    Tree: {
      anyOf: [
        { type: "string" },
        closed({ kind: { $ref: "#/$defs/Tree" }, a: { type: "array", items: { $ref: "#/$defs/Tree" } } }),
      ],
    },
  };
  return root.map((schema) => JSON.parse(JSON.stringify({ ...schema, $defs })));
}

/** Gives values that often fit the schema. The caller checks which do. */
export function sampler(root, seed: number) {
  let state = seed;
  const below = (n: number) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * n);
  };
  const pick = (list) => list[below(list.length)];
  const sample = (schema, depth: number) => {
    if (depth > 12) return pick(SCALARS);
    if (typeof schema !== "object") return sample({}, depth + 1);
    if (schema.$ref) return sample(root.$defs[schema.$ref.split("/").at(-1)], depth + 1);
    if ("const" in schema) return schema.const;
    if (schema.enum) return pick(schema.enum);
    const branches = schema.anyOf ?? schema.oneOf ?? schema.allOf;
    if (branches) return sample(pick(branches), depth + 1);
    const type = pick([schema.type ?? ["string", "number", "boolean", "null", "array", "object"]].flat());
    if (type === "array")
      return Array.from({ length: below(3) }, (_, i) =>
        sample(schema.prefixItems?.[i] ?? schema.items ?? {}, depth + 2),
      );
    if (type !== "object") {
      return pick(
        SCALARS.filter(
          (value) =>
            (value === null ? "null" : typeof value) === type || (type === "integer" && Number.isInteger(value)),
        ),
      );
    }
    const listed = Object.entries(schema.properties ?? {}).filter(
      ([name]) => schema.required?.includes(name) || below(2),
    );
    const extra =
      schema.additionalProperties !== false && below(2) ? [[pick(KEYS), schema.additionalProperties ?? {}]] : [];
    return Object.fromEntries([...extra, ...listed].map(([name, each]) => [name, sample(each, depth + 2)]));
  };
  return () => sample(root, 0);
}
