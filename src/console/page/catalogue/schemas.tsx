import type { VNode } from "preact";
import type { ToolDetail } from "../../catalogue-api.ts";
import { Badge, Code } from "../parts.tsx";
import { counted, visible } from "../text.ts";

/** Past this, a schema is shown as one text, with no lines marked. */
const MAX_MARKED_LINES = 3000;
const MAX_NOTES = 200;

export function Schemas({ tool: { original, sent, notes }, wire }: { tool: ToolDetail; wire: string }): VNode {
  return (
    <div class="stack">
      <div class="schemas">
        {original !== null && <Side title="Original" text={original} other={sent?.schema} mark="removed" />}
        {sent && (
          <Side
            title={`${sent.schema === null ? "Declared" : "Lowered"} for ${wire}`}
            text={sent.schema ?? sent.declaration}
            other={sent.schema && original}
            mark="added"
          />
        )}
      </div>
      {sent && (
        <section aria-label="Notes">
          <h3 class="eyebrow">Notes</h3>
          {notes.length === 0 && (
            <p class="muted">This wire takes the tool with no change of meaning or form to report.</p>
          )}
          <ul class="notes">
            {notes.slice(0, MAX_NOTES).map(({ kind, path, message }, index) => (
              <li key={index}>
                <Badge tone="warn">{kind}</Badge>
                <span>
                  {path !== "#" && <code>{visible(path)}</code>} {visible(message)}
                </span>
              </li>
            ))}
          </ul>
          {notes.length > MAX_NOTES && (
            <p class="muted">
              {counted(notes.length - MAX_NOTES, "more note")}. <code>toolrack dump --notes</code> lists all.
            </p>
          )}
        </section>
      )}
      {sent?.schema && (
        <details>
          <summary>The whole declaration, as sent</summary>
          <Code label="Declaration">{visible(sent.declaration)}</Code>
        </details>
      )}
    </div>
  );
}

interface SideProps {
  readonly title: string;
  readonly text: string;
  readonly other: string | null | undefined;
  readonly mark: "added" | "removed";
}

const gistOf = (line: string): string => line.trim().replace(/,$/, "");

/** Marks the lines that the other side lacks. Lowering reorders keys, which a line diff would report as changes. */
function Side({ title, text, other, mark }: SideProps): VNode {
  const lines = text.split("\n");
  const known = new Set(other?.split("\n").map(gistOf));
  const isNew = (line: string): boolean => known.size > 0 && /\w/.test(line) && !known.has(gistOf(line));
  return (
    <div>
      <h3 class="eyebrow">{title}</h3>
      <Code label={title}>
        {lines.length > MAX_MARKED_LINES
          ? visible(text)
          : lines.map((line, index) => (
              <span
                key={index}
                class={isNew(line) ? `line hanging ${mark}` : "line hanging"}
                style={{ "--depth": line.search(/\S/) }}
              >
                {`${visible(line)}\n`}
              </span>
            ))}
      </Code>
    </div>
  );
}
