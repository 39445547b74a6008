import type { VNode } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Pulse, Session } from "../session-api.ts";
import { CataloguePage } from "./catalogue/catalogue-page.tsx";
import { ask, type Link, watchLink } from "./client.ts";
import { HostPage } from "./hosts/host-page.tsx";
import { Empty, Loading, Notice, PageHeading, Trouble } from "./parts.tsx";
import { hostAddress, Sidebar } from "./sidebar.tsx";
import { useAnswer } from "./use-answer.ts";

const PULSE_MS = 2000;

export function App(): VNode {
  const [link, setLink] = useState<Link>("up");
  useLayoutEffect(() => watchLink(setLink), []);
  const { answer, reload } = useAnswer<Session>("session", {});
  if (link === "refused") return <Locked />;
  if (answer?.ok) return <Console session={answer.value} isStopped={link === "stopped"} />;
  return (
    <main class="alone">
      {answer ? (
        <Trouble title="The console could not start" message={answer.error.message} retry={reload} />
      ) : (
        <Loading what="the console" />
      )}
    </main>
  );
}

const Locked = (): VNode => (
  <main class="alone">
    <img src="/icon.svg" alt="" width={44} height={44} />
    <PageHeading title="This tab has no valid token" />
    <p>
      Open the whole address that <code>toolrack console</code> printed, with its <code>#token=</code> part. Each start
      makes a new token.
    </p>
  </main>
);

function Console({ session, isStopped }: { session: Session; isStopped: boolean }): VNode {
  const address = useAddress();
  const revision = useRevision();
  const main = useRef<HTMLElement>(null);
  const isCatalogue = address === "#/";
  const host = session.hosts.find(({ id }) => hostAddress(id) === address);
  return (
    <div class="shell">
      <button type="button" class="skip" onClick={() => main.current?.focus()}>
        Skip to the page
      </button>
      <Sidebar session={session} address={address} />
      <main ref={main} tabIndex={-1}>
        {isStopped && (
          <div class="pinned">
            <Notice tone="bad" title="The console has stopped">
              <p>
                What you see may be out of date. Run <code>toolrack console</code> again, and open its new address.
              </p>
            </Notice>
          </div>
        )}
        {isCatalogue && <CataloguePage session={session} revision={revision} />}
        {host && <HostPage key={host.id} host={host} />}
        {!isCatalogue && !host && (
          <>
            <PageHeading title="No such page" />
            <Empty title="This address names no host">
              <a href="#/">Go to the catalogue</a>
            </Empty>
          </>
        )}
      </main>
    </div>
  );
}

function useAddress(): string {
  const [hash, setHash] = useState(location.hash);
  useLayoutEffect(() => {
    const follow = (): void => setHash(location.hash);
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);
  return hash || "#/";
}

/** Polls, since a stream held open by each tab would use up the browser's six connections. */
function useRevision(): number {
  const [revision, setRevision] = useState(0);
  useEffect(() => {
    const timer = setInterval(async () => {
      const pulse = document.hidden ? undefined : await ask<Pulse>("pulse");
      if (pulse?.ok) setRevision(pulse.value.revision);
    }, PULSE_MS);
    return () => clearInterval(timer);
  }, []);
  return revision;
}
