// What the lists of providers and of servers share.
import type { ComponentChildren, VNode } from "preact";
import { ok } from "../../../core/result.ts";
import type { Change } from "../../hosts-api.ts";
import { visible } from "../text.ts";
import type { Task } from "./change-dialog.tsx";

export interface SectionProps {
  readonly onTask: (task: Task) => void;
  readonly reload: () => void;
}

/** A task that needs no form. */
export const taskFor = (title: string, change: Change): Task => ({ title, changeOf: () => ok(change) });

interface CardProps {
  readonly title: string;
  readonly about: string;
  readonly add: string;
  readonly onAdd: () => void;
  readonly children: ComponentChildren;
}

export const EntryCard = ({ title, about, add, onAdd, children }: CardProps): VNode => (
  <section class="card" aria-label={title}>
    <header class="spread">
      <div>
        <h2>{title}</h2>
        <small>{about}</small>
      </div>
      <button type="button" class="primary" onClick={onAdd}>
        {add}
      </button>
    </header>
    {children}
  </section>
);

interface EntryProps {
  readonly name: string;
  readonly badges: ComponentChildren;
  readonly lines: readonly (string | undefined)[];
  /** By the button's word. */
  readonly actions: Readonly<Record<string, (() => void) | false>>;
}

export const Entry = ({ name, badges, lines, actions }: EntryProps): VNode => (
  <li>
    <div>
      <p class="badges">
        <strong>{visible(name)}</strong>
        {badges}
      </p>
      {lines.map(
        (line) =>
          line && (
            <p key={line}>
              <code>{visible(line)}</code>
            </p>
          ),
      )}
    </div>
    <div class="actions">
      {Object.entries(actions).map(
        ([word, act]) =>
          act && (
            <button
              key={word}
              type="button"
              class={word === "Remove" ? "quiet danger" : "quiet"}
              aria-label={`${word} ${visible(name)}`}
              onClick={act}
            >
              {word}
            </button>
          ),
      )}
    </div>
  </li>
);

export const Overwrite = ({ what }: { what: string }): VNode => (
  <label class="check">
    <input type="checkbox" name="replace" />
    Overwrite a {what} of the same name
  </label>
);

export const textIn = (values: FormData, name: string): string => String(values.get(name) ?? "").trim();
