import { on } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import type { TestContext } from "node:test";
import { type ClientOptions, type TitleChange, TitledClient } from "../src";

export const TITLED = resolve(__dirname, "../../../.venv/bin/titled");
export const PROMPT = [{ role: "user", content: "Fix the login button on mobile" }];

/** Gives a scratch home, and clients that share its store. All go when the test ends. */
export function sandbox(t: TestContext) {
  const home = mkdtempSync(join(tmpdir(), "titled-"));
  const env = { PATH: process.env.PATH, HOME: home };
  const clients: TitledClient[] = [];
  t.after(async () => {
    await Promise.all(clients.map((client) => client.close()));
    rmSync(home, { recursive: true, force: true });
  });
  const client = (options?: ClientOptions) => {
    const made = new TitledClient({ command: [TITLED, "serve"], env, ...options });
    clients.push(made);
    return made;
  };
  return { home, env, client };
}

/** Call it before whatever causes the change. */
export async function titled(client: TitledClient, title: string | null): Promise<TitleChange> {
  const changes = on(client, "change", { signal: AbortSignal.timeout(30_000) });
  for await (const [change] of changes as AsyncIterable<[TitleChange]>) {
    if ((change.title?.title ?? null) === title) return change;
  }
  throw new Error("unreachable");
}

export async function signalDaemon(client: TitledClient, signal: NodeJS.Signals): Promise<number> {
  const { pid } = await client.request("server/status", {});
  process.kill(pid, signal);
  return pid;
}

/** A provider that answers only when aborted. `called` gives the signal of its first call. */
export function hangingProvider() {
  let report: (signal: AbortSignal) => void;
  const called = new Promise<AbortSignal>((resolve) => (report = resolve));
  const generate = (_: unknown, signal: AbortSignal) =>
    new Promise<never>((_resolve, reject) => {
      signal.addEventListener("abort", () => reject(new Error("aborted")));
      report(signal);
    });
  return { called, provider: { id: "hanging", automatic: "first-reply", generate } as const };
}
