import type { FunctionSpec } from "../tool-spec.ts";
import { PATCH_DESCRIPTION, patchInput } from "./apply-patch.ts";

/** `apply_patch` for families that were trained on its JSON form. It shares the freeform tool's handler. */
export const jsonPatchSpec: FunctionSpec<typeof patchInput> = {
  kind: "function",
  name: "apply_patch",
  description: PATCH_DESCRIPTION,
  inputSchema: patchInput,
};
