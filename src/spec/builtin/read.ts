import { Optional } from "typebox";
import { choice, closed, functionSpec, optionalCount, optionalFlag, optionalText, text } from "./fields.ts";

const path = text("Absolute, or relative to the working directory.");

export const readFileSpec = functionSpec(
  "read_file",
  "Read lines of a text file. Each is shown as L<number>: <text>.",
  {
    file_path: path,
    offset: optionalCount("The first line, counted from 1. Default: 1."),
    limit: optionalCount("The most lines to return. Default: 2000."),
    column: optionalCount("The byte of the first line to start at, to go on in a line that was cut."),
    mode: Optional(
      choice(["slice", "indentation"], "slice (default) reads a range; indentation reads the block around a line."),
    ),
    indentation: Optional(
      closed(
        {
          anchor_line: optionalCount("The line to grow the block from. Default: offset."),
          max_levels: optionalCount("How many enclosing levels to include. Default: 0, which means all.", 0),
          include_siblings: optionalFlag("Include the other blocks at the outermost level. Default: false."),
          include_header: optionalFlag("Include the comments and decorators above the block. Default: true."),
          max_lines: optionalCount("The most lines to return. Default: limit."),
        },
        "Options for indentation mode.",
      ),
    ),
  },
);

export const listDirSpec = functionSpec("list_dir", "List a folder as a tree. Folders end in / and symlinks in @.", {
  dir_path: path,
  offset: optionalCount("The first entry, counted from 1. Default: 1."),
  limit: optionalCount("The most entries to return. Default: 25."),
  depth: optionalCount("How many levels to list. Default: 2."),
});

export const grepFilesSpec = functionSpec(
  "grep_files",
  "List the files whose content matches a pattern, newest first. Hidden and git-ignored files are skipped, unless path or include names them.",
  {
    pattern: text("A regular expression, in ripgrep's syntax."),
    include: optionalText("Search only files that match this glob, such as *.ts. It is relative to path."),
    path: optionalText("The file or folder to search. Default: the working directory."),
    limit: optionalCount("The most paths to return. Default: 100; at most 2000 are given."),
  },
);

export const viewImageSpec = functionSpec("view_image", "Look at a PNG, JPEG, GIF or WebP file.", { path });
