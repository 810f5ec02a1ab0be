// What the TypeScript client adds to a `get`, against a raw pipe to the same kind of daemon.
// Run `npm run build && npx tsx tests/bench/typescript.mts`.
import { spawn } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { connect } from "titled-client";

const ROUNDS = 40;
const CALLS = 500;
const TITLED = fileURLToPath(new URL("../../.venv/bin/titled", import.meta.url));
const home = mkdtempSync(join(tmpdir(), "titled-"));
const env = { HOME: home };

/** The least a client can do: one write, and no parsing of the answer, which comes in one read. */
const raw = spawn(TITLED, ["serve"], { env });
let answered: (chunk: Buffer) => void;
raw.stdout.on("data", (chunk: Buffer) => answered(chunk));
function rawCall(method: string, params: object): () => Promise<Buffer> {
  const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method, params });
  const frame = Buffer.from(`Content-Length: ${String(body.length)}\r\n\r\n${body}`);
  return () =>
    new Promise((resolve) => {
      answered = resolve;
      raw.stdin.write(frame);
    });
}

const client = await connect({ command: [TITLED, "serve"], env });
await client.append("s", [{ role: "user", content: "Fix the login button on mobile" }]);
await rawCall("initialize", {})();
const rawGet = rawCall("sessionTitle/get", { sessionId: "s" });
if (!(await rawGet()).includes("login")) throw new Error("the raw pipe got no title");

const { signal } = new AbortController();
const ways = [
  { name: "raw pipe", get: rawGet },
  { name: "client", get: () => client.get("s") },
  { name: "client, with a signal", get: () => client.get("s", { signal }) },
].map((way) => ({ ...way, times: [] as number[] }));

// Short turns, so that whatever else the machine is doing falls on all alike.
for (let round = 0; round < ROUNDS; round++) {
  for (const { get, times } of ways) {
    for (let call = 0; call < CALLS; call++) {
      const start = performance.now();
      await get();
      times.push((performance.now() - start) * 1000);
    }
  }
}
for (const { name, times } of ways) {
  const median = times.sort((a, b) => a - b)[times.length / 2] ?? NaN;
  console.log(`${name}: median ${median.toFixed(0)} us`);
}

raw.stdin.end();
await client.close();
rmSync(home, { recursive: true });
