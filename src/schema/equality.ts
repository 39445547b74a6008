// How `const`, `enum` and `uniqueItems` compare values.
import { _, type Ajv2020, type CodeKeywordDefinition } from "ajv/dist/2020.js";
import ajvEqual from "ajv/dist/runtime/equal.js";
import { jsonEqual, stableJson } from "../core/json.ts";

/**
 * Ajv's own comparison takes a key named `valueOf`, `toString` or `constructor` for the method, and throws or errs.
 * Its `uniqueItems` also tries every pair, so that one long list would hold up the process for minutes.
 */
export function compareAsJson(ajv: Ajv2020): void {
  ajv.scope.value("func", { key: ajvEqual.default ?? ajvEqual, ref: jsonEqual });
  const uniqueItems = ajv.getKeyword("uniqueItems") as CodeKeywordDefinition;
  ajv.removeKeyword("uniqueItems").addKeyword({
    ...uniqueItems,
    code(context) {
      const { gen, data } = context;
      const pair = gen.const("pair", _`${gen.scopeValue("func", { ref: firstRepeat })}(${data})`);
      context.setParams({ j: _`${pair}[0]`, i: _`${pair}[1]` });
      context.fail(pair);
    },
  });
}

function firstRepeat(items: readonly unknown[]): readonly [number, number] | undefined {
  const seen = new Map<string, number>();
  for (const [at, item] of items.entries()) {
    const text = stableJson(item);
    const earlier = seen.get(text);
    if (earlier !== undefined) return [earlier, at];
    seen.set(text, at);
  }
  return undefined;
}
