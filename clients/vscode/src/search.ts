import * as vscode from "vscode";
import type { SessionInfo, TitledClient } from "titled-client";
import * as text from "./text";

export interface ActionButton extends vscode.QuickInputButton {
  command: string;
}

interface Row extends vscode.QuickPickItem {
  session: SessionInfo;
}

/** A session, and the command of the button on its row if that was used instead of Enter. */
export interface Choice {
  session: SessionInfo;
  command?: string;
}

const ROWS = 50;

/** Searches in the daemon as the user types. */
export function chooseSession(
  client: TitledClient,
  title: string,
  buttons: ActionButton[] = [],
): Promise<Choice | undefined> {
  const pick = vscode.window.createQuickPick<Row>();
  pick.title = title;
  pick.placeholder = "Search titles, former titles and first prompts";
  let latest = new AbortController();
  let searching: Promise<void>;

  async function search(): Promise<void> {
    latest.abort();
    const { signal } = (latest = new AbortController());
    pick.busy = true;
    const { sessions } = await client.list({ query: pick.value, limit: ROWS, signal });
    pick.items = sessions.map((session) => row(session, buttons));
    pick.busy = false;
  }

  return new Promise<Choice | undefined>((resolve, reject) => {
    const searchAgain = () => {
      searching = search().catch((error: unknown) => {
        if (error instanceof Error && error.name !== "AbortError") reject(error);
      });
    };
    pick.onDidChangeValue(searchAgain);
    pick.onDidAccept(async () => {
      // Enter can outrun the search or its drawing. Then the selection is stale or empty.
      const selected = pick.busy ? undefined : pick.selectedItems[0];
      await searching;
      const chosen = selected ?? pick.items[0];
      if (chosen) resolve({ session: chosen.session });
    });
    pick.onDidTriggerItemButton(({ item, button }) => {
      resolve({ session: item.session, command: (button as ActionButton).command });
    });
    pick.onDidHide(() => resolve(undefined));
    searchAgain();
    pick.show();
  }).finally(() => {
    latest.abort();
    pick.dispose();
  });
}

function row(session: SessionInfo, buttons: ActionButton[]): Row {
  return {
    session,
    buttons,
    label: text.titleOf(session),
    description: `${text.projectName(session.cwd)} · ${text.summary(session)}`,
    iconPath: text.iconOf(session),
    alwaysShow: true, // it may have matched by a former title or by its first prompt
  };
}
