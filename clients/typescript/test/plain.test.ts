// Only vscode-jsonrpc as published: nothing of this package's own stands between it and the daemon.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { test } from "node:test";
import { createMessageConnection } from "vscode-jsonrpc/node";
import type { GenerateParams, Snapshot, TitleChange } from "../src";
import { PROMPT, sandbox, TITLED } from "./support";

void test("a stock vscode-jsonrpc client provides a title, and it is accepted", async (t) => {
  const daemon = spawn(TITLED, ["serve"], { env: sandbox(t).env });
  t.after(() => daemon.kill());
  const rpc = createMessageConnection(daemon.stdout, daemon.stdin);
  rpc.onRequest("sessionTitle/generate", ({ messages }: GenerateParams) => ({
    title: "登录按钮 on mobile 🙂",
    messageSeqs: messages.map(({ seq }) => seq),
  }));
  const announced = new Promise((resolve) => {
    rpc.onNotification("sessionTitle/didChange", ({ title }: TitleChange) => {
      if (title?.source.kind === "provider") resolve(title);
    });
  });
  rpc.listen();

  await rpc.sendRequest("initialize", { processId: process.pid, capabilities: {} });
  await rpc.sendNotification("initialized", {});
  await rpc.sendRequest("sessionTitle/register", { id: "node", automatic: "first-prompt" });
  await rpc.sendRequest("session/append", { sessionId: "s", messages: PROMPT });
  await announced;

  const title = await rpc.sendRequest<Snapshot>("sessionTitle/get", { sessionId: "s" });
  assert.deepEqual(title, await announced);
  assert.equal(title.title, "登录按钮 on mobile 🙂");
  assert.deepEqual(title.source, { kind: "provider", provider: "node" });

  await rpc.sendRequest("shutdown");
  const exited = once(daemon, "exit");
  await rpc.sendNotification("exit");
  assert.deepEqual(await exited, [0, null]);
});
