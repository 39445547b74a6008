import type { Answer, Declaration, Wire, WireCall } from "./wire.ts";

/**
 * A provider's wire as a framework passes it on: the same dialect, names and limits, but function tools only, in a
 * list that is fixed for the run. The framework writes the syntax, so declarations, calls and answers stay as they are.
 */
export function functionsOnly({ defers: _defers, ...wire }: Wire): Wire<Declaration, WireCall | Answer> {
  return {
    ...wire,
    kinds: [],
    fixedList: true,
    structuredResults: false,
    declare: (tools) => [...tools],
    readCalls: (calls) => calls as WireCall[],
    writeCalls: (calls) => [...calls],
    writeAnswers: (answers) => [...answers],
  };
}
