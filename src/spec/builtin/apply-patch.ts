import type { FreeformSpec, NativeSpec } from "../tool-spec.ts";
import { closed, text } from "./fields.ts";

export const PATCH_DESCRIPTION = `Add, change, move or delete files. The whole patch applies, or none of it does.

*** Begin Patch
*** Add File: path/new.txt
+each line of the file starts with a plus
*** Update File: path/old.py
*** Move to: path/renamed.py
@@ def enclosing_function():
 kept line
-removed line
+added line
*** Delete File: path/gone.txt
*** End Patch

Paths are relative to the working directory. "Move to" is optional. Give hunks in file order, each with about three \
kept lines around the change. Text after @@ is a whole line that stands above the hunk; stack several to narrow the \
place. "*** End of File" after a hunk pins it to the file's end. To replace a file, delete it and then add it.`;

const GRAMMAR = String.raw`start: "*** Begin Patch" NL operation+ "*** End Patch" NL?
operation: create | remove | change
create: "*** Add File: " TEXT NL ("+" TEXT? NL)*
remove: "*** Delete File: " TEXT NL
change: "*** Update File: " TEXT NL (rename edits? | edits)
rename: "*** Move to: " TEXT NL
edits: (anchor | edit)* edit ("*** End of File" NL)?
anchor: "@@" (" " TEXT)? NL
edit: (" " | "-" | "+") TEXT? NL
TEXT: /[^\n]+/
NL: "\n"
`;

export const patchInput = closed({ input: text("The whole patch, from *** Begin Patch to *** End Patch.") });

export const freeformPatchSpec: FreeformSpec = {
  kind: "freeform",
  name: "apply_patch",
  description: PATCH_DESCRIPTION,
  grammar: { syntax: "lark", definition: GRAMMAR },
};

/** The Responses API's own patch tool. Its wire turns each operation into a patch of one file. */
export const nativePatchSpec: NativeSpec<typeof patchInput> = {
  kind: "native-patch",
  name: "apply_patch",
  description: PATCH_DESCRIPTION,
  inputSchema: patchInput,
};
