import { expect, test } from "vitest";
import { estimateTokens } from "../../src/wire/tokens.ts";

const tool = {
  name: "searchIssues",
  description: "Search the tracker for issues that match a query, and return at most 100 of them, newest first.",
  inputSchema: {
    type: "object",
    properties: { query: { type: "string" }, page_size: { type: "integer", minimum: 1, maximum: 100 } },
    required: ["query"],
  },
};

// The counts are o200k_base's.
test.each([
  [tool, 67],
  [tool.description, 22],
  ["在指定目录中搜索文件并返回匹配的行。", 13],
  ["Ищет файлы в указанной папке и возвращает совпадающие строки", 17],
])("comes within 15%% of a real tokenizer: %#", (value, real) => {
  expect(Math.abs(estimateTokens(value) / real - 1)).toBeLessThan(0.15);
});

test("counts a value as its compact JSON, and only nothing as 0", () => {
  expect(estimateTokens(tool)).toBe(estimateTokens(JSON.stringify(tool)));
  expect(["", undefined, " ", "é"].map(estimateTokens)).toEqual([0, 0, 1, 1]);
});

test("a long run is not one token", () => {
  for (const char of "aA1{ \n") expect(estimateTokens(char.repeat(100_000))).toBeGreaterThan(1000);
});
