// The Sessions view. It holds only the rows on show; the daemon sorts and pages.
import { homedir } from "node:os";
import { dirname, sep } from "node:path";
import * as vscode from "vscode";
import type { Project, SessionInfo } from "titled-client";
import type { Daemon } from "./daemon";
import * as text from "./text";

const { Collapsed, Expanded } = vscode.TreeItemCollapsibleState;
const FIRST_ROWS = 25;
const MORE_ROWS = 100;
const LARGEST_PAGE = 1000;
const OPEN_AT_FIRST = 3;
const REDRAW_MS = 250;
/** A tree item can be coloured only through the decoration of a URI. */
const DIM = vscode.Uri.from({ scheme: "titled", path: "/automatic" });

export class SessionItem extends vscode.TreeItem {
  override contextValue = "titled.session";

  constructor(readonly session: SessionInfo) {
    super(text.titleOf(session));
    const { sessionId, title, prompts } = session;
    this.id = `session:${sessionId}`;
    this.description = text.summary(session);
    this.iconPath = text.iconOf(session);
    this.resourceUri = text.isPinned(session) ? undefined : DIM;
    this.accessibilityInformation = { label: `${text.titleOf(session)}, ${this.description}` };
    this.tooltip = [
      text.titleOf(session),
      title ? text.namedBy(title.source) : "Not named yet",
      text.count(prompts, "prompt"),
      text.plain(sessionId),
    ].join("\n");
  }
}

class ProjectItem extends vscode.TreeItem {
  readonly cwd: string;

  constructor({ cwd, sessions }: Project, open: boolean) {
    super(text.projectName(cwd), open ? Expanded : Collapsed);
    this.cwd = cwd;
    this.id = `project:${cwd}`;
    this.iconPath = new vscode.ThemeIcon("repo");
    const where = (dirname(cwd) + sep).startsWith(homedir() + sep)
      ? `~${dirname(cwd).slice(homedir().length)}`
      : dirname(cwd);
    this.description = sessions.toLocaleString("en") + (cwd && ` · ${text.plain(where)}`);
    this.tooltip = text.plain(cwd) || undefined;
  }
}

function moreItem(list: string, command: string): vscode.TreeItem {
  const label = command === "titled.search" ? "Search for older ones..." : "Show more...";
  const item = new vscode.TreeItem(label);
  item.id = `more:${list}`;
  item.iconPath = new vscode.ThemeIcon("ellipsis");
  item.command = { command, title: label, arguments: [list] };
  return item;
}

export class SessionTree
  implements vscode.TreeDataProvider<vscode.TreeItem>, vscode.FileDecorationProvider
{
  readonly #changed = new vscode.EventEmitter<undefined>();
  readonly onDidChangeTreeData = this.#changed.event;
  /** The number of rows wanted, for each list in which the user asked for more. */
  readonly #rows = new Map<string, number>();
  #redraw?: NodeJS.Timeout;
  #drawnAt = 0;

  constructor(
    private readonly daemon: Daemon,
    private readonly log: vscode.LogOutputChannel,
  ) {}

  /** A lone change shows at once. An import's thousands a second share a few redraws. */
  redrawSoon(): void {
    const wait = Math.max(0, this.#drawnAt + REDRAW_MS - performance.now());
    this.#redraw ??= setTimeout(() => {
      this.#redraw = undefined;
      this.#drawnAt = performance.now();
      this.#changed.fire(undefined);
    }, wait);
  }

  showMore(list: string): void {
    this.#rows.set(list, Math.min(this.#limit(list) + MORE_ROWS, LARGEST_PAGE));
    this.#changed.fire(undefined);
  }

  getTreeItem(item: vscode.TreeItem): vscode.TreeItem {
    return item;
  }

  async getChildren(parent?: vscode.TreeItem): Promise<vscode.TreeItem[]> {
    try {
      return await (parent instanceof ProjectItem ? this.#sessions(parent.cwd) : this.#projects());
    } catch (error) {
      this.log.warn(text.messageOf(error));
      return [];
    }
  }

  provideFileDecoration(uri: vscode.Uri): vscode.FileDecoration | undefined {
    const color = new vscode.ThemeColor("titled.automaticForeground");
    return uri.scheme === DIM.scheme
      ? new vscode.FileDecoration(undefined, undefined, color)
      : undefined;
  }

  dispose(): void {
    clearTimeout(this.#redraw);
  }

  async #projects(): Promise<vscode.TreeItem[]> {
    const { client } = this.daemon;
    const { projects, more } = await client.request("session/projects", { limit: LARGEST_PAGE });
    const here = new Set(vscode.workspace.workspaceFolders?.map(({ uri }) => uri.fsPath));
    projects.sort((a, b) => Number(here.has(b.cwd)) - Number(here.has(a.cwd)));
    const shown = projects.slice(0, this.#limit("projects"));
    const items = shown.map((project, i) => new ProjectItem(project, i < OPEN_AT_FIRST));
    return this.#ended("projects", items, more || shown.length < projects.length);
  }

  async #sessions(cwd: string): Promise<vscode.TreeItem[]> {
    const list = `in:${cwd}`;
    const page = await this.daemon.client.list({ cwd, limit: this.#limit(list) });
    const items = page.sessions.map((session) => new SessionItem(session));
    return this.#ended(list, items, Boolean(page.nextCursor));
  }

  #limit(list: string): number {
    return this.#rows.get(list) ?? FIRST_ROWS;
  }

  #ended(list: string, items: vscode.TreeItem[], more: boolean): vscode.TreeItem[] {
    if (!more) return items;
    const command = items.length < LARGEST_PAGE ? "titled.showMore" : "titled.search";
    return [...items, moreItem(list, command)];
  }
}
