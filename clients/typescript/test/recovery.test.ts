import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import type { ClientOptions } from "../src";
import { hangingProvider, PROMPT, sandbox, signalDaemon, titled } from "./support";

void test("after a kill, the client reconnects by itself and its provider serves", async (t) => {
  const client = sandbox(t).client();
  await client.register({
    id: "mine",
    automatic: "first-prompt",
    generate: ({ messages }) => ({ title: "Provided", messageSeqs: messages.map((m) => m.seq) }),
  });
  await assert.rejects(client.rename("", "An id that is refused"));
  await signalDaemon(client, "SIGKILL");
  await once(client, "connect");
  const [change] = await Promise.all([titled(client, "Provided"), client.append("s", PROMPT)]);
  assert.equal(change.title?.source.provider, "mine");
});

void test("a kill fails the call in flight and aborts the provider", async (t) => {
  const client = sandbox(t).client();
  const { provider, called } = hangingProvider();
  await client.register(provider);
  const { title } = await client.append("s", PROMPT);
  const refresh = client.refresh("s");
  const signal = await called;
  await signalDaemon(client, "SIGKILL");
  await assert.rejects(refresh, { reason: "disconnected", message: /SIGKILL/ });
  assert.ok(signal.aborted);
  assert.deepEqual(await client.get("s"), title);
});

void test("changes missed while away are reported, for followed sessions alone", async (t) => {
  const { client } = sandbox(t);
  const [follower, writer] = [client(), client()];
  await Promise.all([follower.append("mine", PROMPT), writer.append("other", PROMPT)]);
  const heard: string[] = [];
  follower.on("change", ({ sessionId }) => heard.push(sessionId));

  const pid = await signalDaemon(follower, "SIGSTOP");
  await writer.rename("mine", "Missed");
  process.kill(pid, "SIGKILL");
  await titled(follower, "Missed");

  await writer.rename("other", "Not followed");
  await Promise.all([titled(follower, "Live again"), writer.rename("mine", "Live again")]);
  assert.ok(!heard.includes("other"));
});

const node = (script: string) => [process.execPath, "-e", script] as const;
const answering = (body: string) =>
  node(
    `process.stdout.write('Content-Length: ${String(body.length)}\\r\\n\\r\\n${body}');` +
      "process.stdin.resume()",
  );
const BAD_STARTS: [string, ClientOptions, object][] = [
  ["is missing", { command: ["no-such-titled"] }, { reason: "not_installed" }],
  ["is not a program", { command: [__dirname] }, { reason: "start_failed", message: /EACCES/ }],
  [
    "crashes",
    { command: node("console.error('No module named pygls'); process.exit(3)") },
    { reason: "start_failed", message: /exit code 3.*pygls/ },
  ],
  [
    "hangs",
    { command: node("process.stdin.resume()"), timeoutMs: 100 },
    { reason: "start_failed", message: /did not answer/ },
  ],
  ["sends no JSON", { command: answering("hello") }, { message: /other than JSON-RPC/ }],
  [
    "is another server",
    { command: answering('{"jsonrpc":"2.0","id":0,"result":{"capabilities":{}}}') },
    { reason: "start_failed", message: /protocol version/ },
  ],
  ["refuses a setting", { settings: { maxWords: 99 } }, { code: -32602, message: /maxWords/ }],
];
for (const [what, options, expected] of BAD_STARTS) {
  void test(`a daemon that ${what} fails the call with the cause`, async (t) => {
    await assert.rejects(sandbox(t).client(options).get("s"), expected);
  });
}
