import type { VNode } from "preact";
import type { ToolDetail } from "../../catalogue-api.ts";
import { Badge, Code } from "../parts.tsx";
import { counted, visible } from "../text.ts";

/** Past this, a schema is shown as one text, with no lines marked. */
const MAX_MARKED_LINES = 3000;
const FIRST_NOTES = 3;
const MAX_NOTES = 500;

export function Schemas({ tool: { original, sent, notes }, wire }: { tool: ToolDetail; wire: string }): VNode {
  return (
    <div class="stack">
      {sent && !sent.forScripts && <Notes notes={notes} />}
      <div class="schemas">
        {original !== null && <Side title="Original" text={original} other={sent?.schema} mark="removed" />}
        {sent && (
          <Side
            title={`${sent.schema === null ? "Declared" : "Lowered"} for ${sent.forScripts ? "scripts" : wire}`}
            text={sent.schema ?? sent.declaration}
            other={sent.schema && original}
            mark="added"
          />
        )}
      </div>
      {sent?.schema && (
        <details>
          <summary>The whole declaration, as sent</summary>
          <Code label="Declaration">{visible(sent.declaration)}</Code>
        </details>
      )}
    </div>
  );
}

function Notes({ notes }: Pick<ToolDetail, "notes">): VNode {
  const list = (from: number, to: number): VNode => (
    <ul class="notes">
      {notes.slice(from, to).map(({ kind, path, message }, index) => (
        <li key={index}>
          <Badge tone="warn">{kind}</Badge>
          <span>
            {path !== "#" && <code>{visible(path)}</code>} {visible(message)}
          </span>
        </li>
      ))}
    </ul>
  );
  return (
    <section aria-label="Notes">
      <h3 class="eyebrow">Notes</h3>
      {notes.length === 0 ? <p class="muted">Lowering has nothing to report on this wire.</p> : list(0, FIRST_NOTES)}
      {notes.length > FIRST_NOTES && (
        <details>
          <summary>{counted(notes.length - FIRST_NOTES, "more note")}</summary>
          {list(FIRST_NOTES, MAX_NOTES)}
          {notes.length > MAX_NOTES && (
            <p class="muted">
              For the rest, run <code>toolrack dump --notes</code>.
            </p>
          )}
        </details>
      )}
    </section>
  );
}

interface SideProps {
  readonly title: string;
  readonly text: string;
  readonly other: string | null | undefined;
  readonly mark: "added" | "removed";
}

/** Each line of indented JSON, together with the lines that enclose it. */
function inPlace(lines: readonly string[]): string[] {
  const enclosing: string[] = [];
  return lines.map((line) => {
    const depth = Math.floor(line.search(/\S|$/) / 2);
    enclosing[depth] = `${enclosing[depth - 1] ?? ""}${line.trim().replace(/,$/, "")}\n`;
    return enclosing[depth];
  });
}

/** Marks the lines that the other side lacks. Lowering reorders keys, which a line diff would report as changes. */
function Side({ title, text, other, mark }: SideProps): VNode {
  const lines = text.split("\n");
  const places = other && lines.length <= MAX_MARKED_LINES ? inPlace(lines) : [];
  const known = new Set(places.length > 0 ? inPlace(other?.split("\n") ?? []) : []);
  const isNew = (line: string, index: number): boolean =>
    known.size > 0 && /\w/.test(line) && !known.has(places[index] ?? "");
  return (
    <div>
      <h3 class="eyebrow">{title}</h3>
      <Code label={title}>
        {lines.length > MAX_MARKED_LINES
          ? visible(text)
          : lines.map((line, index) => (
              <span
                key={index}
                class={isNew(line, index) ? `line hanging ${mark}` : "line hanging"}
                style={{ "--depth": line.search(/\S/) }}
              >
                {`${visible(line)}\n`}
              </span>
            ))}
      </Code>
    </div>
  );
}
