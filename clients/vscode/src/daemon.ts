import { homedir } from "node:os";
import * as vscode from "vscode";
import { type ClientOptions, type Settings, TitledClient, type TitledError } from "titled-client";
import { messageOf } from "./text";

/** Chooses what an empty view says; see `viewsWelcome` in package.json. */
type State = "connected" | "reconnecting" | "missing" | "failed";

const INSTALL = "pipx install .";

/** The setting has machine scope, so VS Code ignores a workspace's value. */
export function executable(): string {
  const path = vscode.workspace.getConfiguration("titled").get<string>("path")?.trim() || "titled";
  return path.replace(/^~(?=[/\\])/, () => homedir());
}

/** Every process starts in the home folder, so that no relative path leads into a workspace. */
export function clientOptions(settings?: Settings): ClientOptions {
  return { command: [executable(), "connect"], cwd: homedir(), settings };
}

/** The extension's own connection, and what the user is told about it. */
export class Daemon {
  readonly #changed = new vscode.EventEmitter<void>();
  /** Some title changed, or the connection came back. */
  readonly onDidChange = this.#changed.event;
  #client?: TitledClient;
  #state?: State;

  constructor(private readonly log: vscode.LogOutputChannel) {}

  get client(): TitledClient {
    return (this.#client ??= this.#newClient());
  }

  /** Starts afresh, with the executable and the settings as they are now. */
  restart(): void {
    void this.close();
    this.#client = this.#state = undefined;
    this.#changed.fire();
  }

  async close(): Promise<void> {
    await this.#client?.removeAllListeners().close();
  }

  /** Shows why a command failed. */
  async complain(error: unknown): Promise<void> {
    if ((error as TitledError).reason !== "not_installed") {
      await vscode.window.showErrorMessage(messageOf(error));
      return;
    }
    const message = `${messageOf(error)}. To install it, run "${INSTALL}" in a clone of titled.`;
    // An error with buttons would stay on screen after titled is found. A warning goes by itself.
    const choice = await vscode.window.showWarningMessage(message, "Copy Command", "Set Path");
    if (choice === "Copy Command") await vscode.env.clipboard.writeText(INSTALL);
    if (choice === "Set Path") {
      await vscode.commands.executeCommand("workbench.action.openSettings", "titled.path");
    }
  }

  #newClient(): TitledClient {
    const client = new TitledClient(clientOptions());
    client.on("change", () => this.#changed.fire());
    client.on("warning", (message) => this.log.warn(message));
    client.on("connect", () => {
      this.#enter("connected");
      client.watch().then(
        () => this.#changed.fire(),
        (error: unknown) => this.log.warn(messageOf(error)),
      );
    });
    client.on("disconnect", (cause) => {
      this.log.warn(cause.message);
      if (cause.reason === "disconnected") {
        this.#enter("reconnecting");
        return;
      }
      const state = cause.reason === "not_installed" ? "missing" : "failed";
      if (state !== this.#state) void this.complain(cause);
      this.#enter(state);
    });
    return client;
  }

  #enter(state: State): void {
    this.#state = state;
    void vscode.commands.executeCommand("setContext", "titled.state", state);
  }
}
