// What can be done to one session.
import { homedir } from "node:os";
import * as vscode from "vscode";
import type { SessionInfo, TitledClient } from "titled-client";
import { executable } from "./daemon";
import * as text from "./text";

export type Action = (client: TitledClient, session: SessionInfo) => Promise<void> | void;

/** VS Code closes a terminal as its process ends, which would hide why resuming failed. */
const RESUME_SCRIPT = `"$0" resume -- "$1" || { echo 'Press Enter to close.'; read -r _; }; exit 0`;

export const rename: Action = async (client, { sessionId, title }) => {
  const typed = await vscode.window.showInputBox({
    title: "Rename Session",
    value: title?.title,
    prompt: "Automatic titles never replace your own.",
    validateInput: (value) => (value.trim() ? undefined : "A title cannot be empty."),
  });
  if (typed !== undefined) await client.rename(sessionId, typed);
};

export const regenerate: Action = async (client, { sessionId }) => {
  const { Notification: location } = vscode.ProgressLocation;
  const options = { location, title: "Regenerating the title", cancellable: true };
  await vscode.window.withProgress(options, async (_, token) => {
    const controller = new AbortController();
    token.onCancellationRequested(() => controller.abort());
    try {
      const title = await client.refresh(sessionId, { signal: controller.signal });
      if (!title) void vscode.window.showInformationMessage("The session has no prompt to title.");
    } catch (error) {
      if (!token.isCancellationRequested) throw error;
    }
  });
};

export const history: Action = async (client, { sessionId }) => {
  const rows = (await client.history(sessionId)).reverse().map(({ title, source, updatedAt }) => ({
    title,
    label: text.plain(title),
    description: `${text.namedBy(source)} · ${text.ago(updatedAt)}`,
  }));
  const chosen = await vscode.window.showQuickPick(rows, {
    title: "Title History",
    placeHolder: rows.length ? "Choose a title to make it your own" : "No titles yet",
  });
  if (chosen) await client.rename(sessionId, chosen.title);
};

export const resume: Action = (_client, session) => {
  // VS Code expands `${env:...}` and the like in a terminal's arguments, and has no way to quote.
  if (session.sessionId.includes("${")) throw new Error('An id with "${" cannot be resumed here.');
  const [shellPath, ...shellArgs] =
    process.platform === "win32"
      ? [executable(), "resume", "--", session.sessionId]
      : ["/bin/sh", "-c", RESUME_SCRIPT, executable(), session.sessionId];
  const terminal = vscode.window.createTerminal({
    name: text.titleOf(session),
    shellPath,
    shellArgs,
    cwd: homedir(),
    env: workspaceVariablesUndone(),
    isTransient: true,
  });
  terminal.show();
};

/** They could set PATH or the model's endpoint. `strictEnv` is ignored in a remote window. */
function workspaceVariablesUndone(): Record<string, string | null> {
  const settings = vscode.workspace.getConfiguration("terminal.integrated.env");
  const names = ["linux", "osx", "windows"].flatMap((system) =>
    Object.keys(settings.inspect<object>(system)?.workspaceValue ?? {}),
  );
  return Object.fromEntries(names.map((name) => [name, process.env[name] ?? null]));
}
