// Checked against the built declarations: npx tsc -p test/types
import { buildSpecs, createRouter, defineTool, RegistryBuilder, toolsConfig } from "toolrack";
import { Type } from "typebox";
import { expectTypeOf } from "vitest";
import { z } from "zod";

const named = { name: "search", description: "Search." };
const input = Type.Object({ query: Type.String(), limit: Type.Optional(Type.Integer()) });

defineTool({
  ...named,
  input,
  paths: (args) => [args.query],
  needsApproval: (args) => args.query === "",
  run: (args, ctx) => {
    expectTypeOf(args).toEqualTypeOf<{ query: string; limit?: number }>();
    expectTypeOf(ctx.signal).toEqualTypeOf<AbortSignal>();
    expectTypeOf(ctx.context).toBeUnknown();
  },
});

defineTool({
  ...named,
  input: z.object({ tags: z.string().transform((text) => text.split(",")), size: z.int().default(1) }),
  run: (args) => expectTypeOf(args).toEqualTypeOf<{ tags: string[]; size: number }>(),
});

defineTool({
  ...named,
  input: { type: "object", properties: { order: { enum: ["asc", "desc"] }, n: { type: "integer" } }, required: ["n"] },
  run: ({ order, n }) => {
    expectTypeOf(order).toEqualTypeOf<"asc" | "desc" | undefined>();
    expectTypeOf(n).toEqualTypeOf<number>();
  },
});

declare const loaded: object;
defineTool({ ...named, input: loaded, run: (args) => expectTypeOf(args).toEqualTypeOf<Record<string, unknown>>() });

defineTool({
  ...named,
  input,
  visible: (context: { user: string }) => context.user !== "",
  run: (_args, ctx) => expectTypeOf(ctx.context).toEqualTypeOf<{ user: string }>(),
});

// @ts-expect-error The schema has no such field.
defineTool({ ...named, input, run: ({ querry }) => querry });
// @ts-expect-error The handler's type disagrees with the schema.
defineTool({ ...named, input, run: (args: { query: number }) => args.query });
// @ts-expect-error The field may be absent.
defineTool({ ...named, input, run: ({ limit }) => limit + 1 });
// @ts-expect-error A tool needs a handler.
defineTool({ ...named, input });
// @ts-expect-error A misspelt trait.
defineTool({ ...named, input, needApproval: true, run: () => "" });
// @ts-expect-error A definition is not a tool.
RegistryBuilder.empty().add({ ...named, input, run: () => "" });
// @ts-expect-error An unknown feature.
toolsConfig({ model: "o3", features: { web_search: true } });

const config = toolsConfig({ model: "o3" });
// @ts-expect-error The config is readonly.
config.features.plan_tool = false;
// @ts-expect-error A builder is not a registry.
createRouter(buildSpecs(config));

const result = await createRouter(buildSpecs(config).build()).dispatch({ name: "shell", arguments: {} });
// @ts-expect-error A result must be checked before it is read.
result.value;
if (!result.ok) expectTypeOf(result.error.message).toEqualTypeOf<string>();
