// Runs `titled import`, which knows the agents' formats, and shows its progress.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { homedir } from "node:os";
import { createInterface } from "node:readline";
import { text as readAll } from "node:stream/consumers";
import * as vscode from "vscode";
import { executable } from "./daemon";
import { count } from "./text";

interface Problem {
  path: string;
  reason: string;
}

interface Summary {
  updated: number;
  failed: Problem[];
  warnings: Problem[];
}

const CATCH_UP_EVERY_MS = 10_000;
let caughtUpAt = 0;

/** Reads what agents have written since the last import. Before the first, it does nothing. */
export function catchUp(): void {
  if (Date.now() - caughtUpAt < CATCH_UP_EVERY_MS) return;
  caughtUpAt = Date.now();
  const options = { cwd: homedir(), stdio: "ignore", windowsHide: true } as const;
  // If titled is missing, the connection says so.
  spawn(executable(), ["import", "--catch-up"], options).on("error", () => undefined);
}

/** With no paths, it finds the agents' own folders. */
export async function importSessions(log: vscode.LogOutputChannel, paths: string[]): Promise<void> {
  const { Notification: location } = vscode.ProgressLocation;
  const options = { location, title: "Importing sessions", cancellable: true };
  const summary = await vscode.window.withProgress(options, (bar, token) =>
    run(paths, log, bar, token),
  );
  if (!summary) return;

  const { updated, failed, warnings } = summary;
  for (const { path, reason } of [...failed, ...warnings]) log.warn(`${path}: ${reason}`);
  const done = updated ? `Imported ${count(updated, "session")}.` : "Found no new sessions.";
  if (failed.length) {
    const message = `${done} Could not read ${count(failed.length, "file")}.`;
    void vscode.window.showWarningMessage(message, "Show Log").then((show) => {
      if (show) log.show();
    });
  } else {
    void vscode.window.showInformationMessage(done);
  }
}

async function run(
  paths: string[],
  log: vscode.LogOutputChannel,
  bar: vscode.Progress<{ message: string; increment: number }>,
  token: vscode.CancellationToken,
): Promise<Summary | undefined> {
  const child = spawn(executable(), ["import", "--json", "--", ...paths], {
    cwd: homedir(),
    stdio: ["ignore", "pipe", "pipe"],
    windowsHide: true,
  });
  token.onCancellationRequested(() => child.kill());

  let shown = 0;
  let complaint = "";
  createInterface(child.stderr).on("line", (line) => {
    if (!line.startsWith('{"progress"')) {
      log.info(line);
      complaint = line || complaint;
      return;
    }
    const { done, total } = (JSON.parse(line) as { progress: { done: number; total: number } })
      .progress;
    const percent = total ? Math.floor((100 * done) / total) : 0;
    bar.report({ message: `${String(percent)}%`, increment: percent - shown });
    shown = percent;
  });

  const [output] = await Promise.all([readAll(child.stdout), once(child, "close")]);
  if (token.isCancellationRequested) return undefined;
  if (!output.trim()) throw new Error(`The import failed. ${complaint}`);
  return JSON.parse(output) as Summary;
}
