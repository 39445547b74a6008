import type { VNode } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { HostView } from "../../hosts-api.ts";
import type { Session } from "../../session-api.ts";
import { Badge, Empty, Loading, Message, Notice, PageHeading, Trouble } from "../parts.tsx";
import { visible } from "../text.ts";
import { useAnswer } from "../use-answer.ts";
import { ChangeDialog, type Task } from "./change-dialog.tsx";
import { Providers } from "./providers.tsx";
import { Servers } from "./servers.tsx";

export function HostPage({ host }: { host: Session["hosts"][number] }): VNode {
  const { answer, reload } = useAnswer<HostView>("host", { host: host.id });
  const [task, setTask] = useState<Task>();
  const [written, setWritten] = useState<readonly string[]>();
  const notice = useRef<HTMLDivElement>(null);
  // The files are the truth, and may have been edited while another window had the focus.
  useEffect(() => {
    addEventListener("focus", reload);
    return () => removeEventListener("focus", reload);
  }, []);
  // The button that began a change may be gone after it.
  useLayoutEffect(() => notice.current?.focus(), [written]);

  function close(paths?: readonly string[]): void {
    setTask(undefined);
    setWritten(paths);
    reload();
  }

  const view = answer?.ok ? answer.value : undefined;
  return (
    <div class="host stack">
      <PageHeading title={visible(host.displayName)}>
        <p class="badges">
          {view?.isInstalled === true && <Badge tone="good">installed</Badge>}
          {view?.isInstalled === false && <Badge tone="warn">not found on the PATH</Badge>}
          <span>
            On the command line: <code>toolrack {visible(host.short)}</code>
          </span>
        </p>
      </PageHeading>
      {written && !task && (
        <div ref={notice} tabIndex={-1}>
          <Notice tone="good" title="Saved">
            <Message text={written.join("\n")} />
          </Notice>
        </div>
      )}
      {!answer && <Loading what="the host's files" />}
      {answer?.ok === false && (
        <Trouble title="The host could not be read" message={answer.error.message} retry={reload} />
      )}
      {view?.service && <Providers service={view.service} onTask={setTask} reload={reload} />}
      {view?.mcp && <Servers mcp={view.mcp} onTask={setTask} reload={reload} />}
      {view && !view.service && !view.mcp && <Empty title="This host has no providers or servers to manage" />}
      {view && view.files.length > 0 && <Files files={view.files} />}
      {task && <ChangeDialog host={host.id} task={task} onClose={close} />}
    </div>
  );
}

const Files = ({ files }: Pick<HostView, "files">): VNode => (
  <section class="card" aria-label="Files">
    <header>
      <h2>Files</h2>
    </header>
    <ul class="entries">
      {files.map(({ path, exists }) => (
        <li key={path}>
          <div>
            <code>{visible(path)}</code>
          </div>
          <Badge tone={exists ? "good" : "plain"}>{exists ? "present" : "not made yet"}</Badge>
        </li>
      ))}
    </ul>
  </section>
);
