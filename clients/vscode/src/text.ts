// How sessions read on screen. Titles, folders, ids and error messages are all untrusted.
import { basename } from "node:path";
import * as vscode from "vscode";
import type { SessionInfo, Source } from "titled-client";

const UNITS = [
  ["year", 365 * 86_400_000],
  ["month", 30 * 86_400_000],
  ["day", 86_400_000],
  ["hour", 3_600_000],
  ["minute", 60_000],
] as const;
const relative = new Intl.RelativeTimeFormat("en", { style: "narrow" });

/** One line in which VS Code finds no `$(icon)` and no `[link](command:...)`. */
export function plain(text: string): string {
  return text
    .replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]+/gu, " ")
    .replace(/[$\]](?=\()/g, "$&\u200b");
}

export function titleOf(session: SessionInfo): string {
  return plain(session.title?.title ?? "New conversation");
}

export function isPinned(session: SessionInfo): boolean {
  return session.title?.source.kind === "user";
}

export function iconOf(session: SessionInfo): vscode.ThemeIcon {
  if (isPinned(session)) return new vscode.ThemeIcon("pinned");
  return new vscode.ThemeIcon("comment", new vscode.ThemeColor("titled.automaticForeground"));
}

export function projectName(cwd: string | null | undefined): string {
  return cwd ? plain(basename(cwd) || cwd) : "No folder";
}

export function summary({ app, activeAt, parentSessionId }: SessionInfo): string {
  return plain([ago(activeAt), app, parentSessionId && "fork"].filter(Boolean).join(" · "));
}

export function namedBy({ kind, app, provider, model }: Source): string {
  const names = {
    user: "Named by you",
    fallback: "Named offline",
    imported: `Imported from ${app ?? "its app"}`,
    provider: `Named by ${model?.model ?? provider ?? "a provider"}`,
  };
  return plain(names[kind]);
}

export function ago(time: number): string {
  const elapsed = Date.now() - time;
  const unit = UNITS.find(([, length]) => elapsed >= length);
  return unit ? relative.format(-Math.floor(elapsed / unit[1]), unit[0]) : "now";
}

export function count(n: number, noun: string): string {
  return `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
}

export function messageOf(error: unknown): string {
  return plain(error instanceof Error ? error.message : String(error));
}
