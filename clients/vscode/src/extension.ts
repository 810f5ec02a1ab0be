import * as vscode from "vscode";
import { connect, type SessionInfo, type Settings, type TitledClient } from "titled-client";
import * as actions from "./actions";
import { clientOptions, Daemon } from "./daemon";
import { catchUp, importSessions } from "./importing";
import { chooseSession } from "./search";
import { SessionItem, SessionTree } from "./tree";

/** What `extensions.getExtension("titled.titled").activate()` gives another extension. */
export interface Api {
  version: 1;
  /** A connection of the caller's own, and so with its own provider and settings. */
  connect(settings?: Settings): Promise<TitledClient>;
}

const ACTIONS = [
  {
    command: "titled.resume",
    tooltip: "Resume in Terminal",
    icon: "terminal",
    run: actions.resume,
  },
  { command: "titled.rename", tooltip: "Rename Session", icon: "edit", run: actions.rename },
  {
    command: "titled.regenerate",
    tooltip: "Regenerate Title",
    icon: "sparkle",
    run: actions.regenerate,
  },
  {
    command: "titled.history",
    tooltip: "Show Title History",
    icon: "history",
    run: actions.history,
  },
];

const connections = new Set<{ close(): Promise<void> }>();

export function activate({ subscriptions }: vscode.ExtensionContext): Api {
  const log = vscode.window.createOutputChannel("titled", { log: true });
  const daemon = new Daemon(log);
  const tree = new SessionTree(daemon, log);
  const view = vscode.window.createTreeView("titled.sessions", { treeDataProvider: tree });
  connections.add(daemon);
  subscriptions.push(
    log,
    tree,
    view,
    vscode.window.registerFileDecorationProvider(tree),
    daemon.onDidChange(() => tree.redrawSoon()),
    view.onDidChangeVisibility(freshen),
    vscode.window.onDidChangeWindowState(freshen),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("titled.path")) daemon.restart();
    }),
  );

  /** A new message changes a session's time and place, which no notification reports. */
  function freshen(): void {
    if (!view.visible || !vscode.window.state.focused) return;
    catchUp();
    tree.redrawSoon();
  }

  function register(command: string, run: (argument: unknown) => unknown): void {
    const guarded = async (argument: unknown) => {
      try {
        await run(argument);
      } catch (error) {
        void daemon.complain(error);
      }
    };
    subscriptions.push(vscode.commands.registerCommand(command, guarded));
  }

  /** A menu passes its row, and a key in the view means the selection; otherwise ask. */
  async function target(argument: unknown, title: string): Promise<SessionInfo | undefined> {
    const item = argument === "selection" ? view.selection[0] : argument;
    if (item instanceof SessionItem) return item.session;
    return (await chooseSession(daemon.client, title))?.session;
  }

  async function runImport(paths: string[]): Promise<void> {
    await daemon.client.start(); // if titled is missing, this is what says so
    await importSessions(log, paths);
    tree.redrawSoon();
  }

  for (const { command, tooltip, run } of ACTIONS) {
    register(command, async (argument) => {
      const session = await target(argument, tooltip);
      if (session) await run(daemon.client, session);
    });
  }
  register("titled.search", async () => {
    catchUp();
    const buttons = ACTIONS.map((a) => ({ ...a, iconPath: new vscode.ThemeIcon(a.icon) }));
    const choice = await chooseSession(daemon.client, "Search Sessions", buttons);
    const run = ACTIONS.find(({ command }) => command === choice?.command)?.run ?? actions.resume;
    if (choice) await run(daemon.client, choice.session);
  });
  register("titled.import", () => runImport([]));
  register("titled.importFiles", async () => {
    const files = await vscode.window.showOpenDialog({ canSelectMany: true, openLabel: "Import" });
    if (files?.length) await runImport(files.map((file) => file.fsPath));
  });
  register("titled.showMore", (list) => tree.showMore(String(list)));
  register("titled.reload", () => daemon.restart());
  register("titled.showLog", () => log.show());

  return {
    version: 1,
    async connect(settings) {
      const client = await connect(clientOptions(settings));
      connections.add(client);
      return client;
    },
  };
}

export async function deactivate(): Promise<void> {
  await Promise.all([...connections].map((connection) => connection.close()));
}
