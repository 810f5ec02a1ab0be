import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import { hangingProvider, PROMPT, sandbox, titled } from "./support";

void test("calls that are not awaited take effect in order, up to close", async (t) => {
  const client = sandbox(t).client({ settings: { style: "kebab" } });
  const { signal } = new AbortController();
  const [appended, , got, history, page] = await Promise.all([
    client.append("s", PROMPT, { signal }),
    client.rename("s", "Mine \ud83d"),
    client.get("s", { signal }),
    client.history("s"),
    client.list({ query: "mine" }),
    client.close(),
  ]);
  assert.match(appended.title?.title ?? "", /^(?=.*login)[a-z]+(-[a-z]+)+$/);
  assert.equal(got?.title, "Mine");
  assert.deepEqual(history, [appended.title, got]);
  assert.deepEqual(page.sessions[0]?.title, got);
  await assert.rejects(client.get("s"), { reason: "disconnected" });
});

void test("a refused call says why and leaves the connection usable", async (t) => {
  const client = sandbox(t).client();
  client.on("disconnect", (cause) => assert.fail(cause));
  await assert.rejects(client.rename("none", "x"), { reason: "session_not_found", code: -32803 });
  await assert.rejects(client.list({ limit: 0 }), { code: -32602, message: /limit/ });
  await assert.rejects(client.rename("s", "x".repeat(2 ** 26)), { reason: "too_large" });
  await assert.rejects(client.append("s", [{ role: "user", content: [1n] }]), /BigInt/);
  assert.equal(await client.get("s"), null);
});

void test("aborting a refresh aborts the provider and keeps the title", async (t) => {
  const client = sandbox(t).client();
  const { provider, called } = hangingProvider();
  await client.register(provider);
  const { title } = await client.append("s", PROMPT);

  const controller = new AbortController();
  const refresh = client.refresh("s", { signal: controller.signal });
  const providerAborted = once(await called, "abort");
  controller.abort();
  await assert.rejects(refresh, { name: "AbortError" });
  await providerAborted;

  await assert.rejects(client.rename("s", "Unsent", controller), { name: "AbortError" });
  assert.deepEqual(await client.get("s"), title);
});

void test("a provider that throws is a warning, and another can replace it", async (t) => {
  const client = sandbox(t).client();
  const generate = () => Promise.reject(new Error("out of quota"));
  await client.register({ id: "broken", automatic: "first-prompt", generate });
  await assert.rejects(client.register(hangingProvider().provider), { reason: "provider_exists" });
  const warning = once(client, "warning");
  await client.append("s", PROMPT);
  assert.match(String(await warning), /out of quota/);

  await client.unregister("broken");
  await client.register({
    id: "working",
    automatic: "first-prompt",
    generate: ({ messages }) => ({ title: "Better", messageSeqs: messages.map((m) => m.seq) }),
  });
  assert.equal((await client.refresh("s"))?.title, "Better");
});

void test("watch reports another process's rename and delete", async (t) => {
  const { client } = sandbox(t);
  const [watcher, writer] = [client(), client()];
  await Promise.all([watcher.watch(), writer.append("s", PROMPT)]);
  await Promise.all([titled(watcher, "Theirs"), writer.rename("s", "Theirs")]);
  await Promise.all([titled(watcher, null), writer.request("session/delete", { sessionId: "s" })]);
});
