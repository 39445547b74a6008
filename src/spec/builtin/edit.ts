import { functionSpec, optionalFlag, text } from "./fields.ts";

const file_path = text("Absolute, or relative to the working directory.");

export const editFileSpec = functionSpec(
  "edit_file",
  "Replace exact text in a file. The text must occur once, unless replace_all is set.",
  {
    file_path,
    old_string: text("The text to replace, exactly as in the file, without line numbers."),
    new_string: text("The text to put in its place."),
    replace_all: optionalFlag("Replace every occurrence."),
  },
);

export const writeFileSpec = functionSpec(
  "write_file",
  "Create a file and any missing folders, or replace a file's whole content. For a small change use edit_file.",
  { file_path, content: text("The file's whole content.") },
);
