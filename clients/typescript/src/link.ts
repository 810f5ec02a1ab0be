import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import type { Writable } from "node:stream";
import * as rpc from "vscode-jsonrpc/node";
import { TitledError } from "./errors";
import type {
  GenerateParams,
  GenerateResult,
  ServerMethods,
  Settings,
  TitleChange,
} from "./protocol";

export type Method = keyof ServerMethods;
export type Params<M extends Method> = ServerMethods[M]["params"];
export type Result<M extends Method> = ServerMethods[M]["result"];

export interface ClientOptions {
  /** Default: `["titled", "connect"]`, the user's shared daemon. No shell is involved. */
  command?: readonly [string, ...string[]];
  /** This connection's settings, which override the user's file and variables. */
  settings?: Settings;
  env?: NodeJS.ProcessEnv;
  cwd?: string;
  /** How long the daemon may take to start, and to stop. Default: 30,000. */
  timeoutMs?: number;
}

export interface Handlers {
  change(change: TitleChange): void;
  warning(message: string): void;
  generate(request: GenerateParams, signal: AbortSignal): Promise<GenerateResult> | GenerateResult;
}

interface InitializeResult {
  capabilities?: { experimental?: { sessionTitle?: { version?: number } } };
}

const GENERATE = new rpc.RequestType<GenerateParams, GenerateResult, void>("sessionTitle/generate");
const VERSION = 1;
const MAX_FRAME_BYTES = 64 * 1024 * 1024;
const TOO_LARGE = "A request may take at most 64 MiB";
const KEPT_STDERR_CHARS = 1000;

/** One child process and the conversation with it. */
export class Link {
  /** Resolves, with the cause, when no more can be sent or received. */
  readonly ended: Promise<TitledError>;
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #connection: rpc.MessageConnection;
  readonly #generating = new Set<AbortController>();
  readonly #timeoutMs: number;
  #cause?: TitledError;
  #initialized = false;

  constructor(options: ClientOptions, handlers: Handlers) {
    const [program, ...args] = options.command ?? ["titled", "connect"];
    this.#timeoutMs = options.timeoutMs ?? 30_000;
    this.#child = spawn(program, args, { env: options.env, cwd: options.cwd, windowsHide: true });
    this.#child.stdin.on("error", () => undefined); // the exit that follows says more than EPIPE
    this.ended = this.#watchProcess(program);

    const reader = new rpc.StreamMessageReader(this.#child.stdout);
    reader.partialMessageTimeout = 0; // its timer would outlive a daemon that died mid-frame
    reader.onError(({ message }) => this.kill(`sent something other than JSON-RPC: ${message}`));
    this.#connection = rpc.createMessageConnection(reader, new FrameWriter(this.#child.stdin));
    this.#route(handlers);
    this.#connection.listen();
  }

  async initialize(settings: Settings | undefined): Promise<void> {
    const timer = setTimeout(() => this.kill("did not answer `initialize`"), this.#timeoutMs);
    try {
      const params = { processId: process.pid, capabilities: {}, initializationOptions: settings };
      const { capabilities } = await this.#send<InitializeResult>("initialize", params);
      const version = capabilities?.experimental?.sessionTitle?.version;
      if (version !== VERSION) {
        throw this.kill(`speaks protocol version ${String(version)}, not ${String(VERSION)}`);
      }
      this.#initialized = true;
      await this.#connection.sendNotification("initialized", {});
    } finally {
      clearTimeout(timer);
    }
  }

  async request<M extends Method>(method: M, params: Params<M>, signal?: AbortSignal) {
    if (!signal) return this.#send<Result<M>>(method, params);
    signal.throwIfAborted();
    const source = new rpc.CancellationTokenSource();
    const cancel = () => source.cancel();
    signal.addEventListener("abort", cancel);
    try {
      return await this.#send<Result<M>>(method, params, source.token);
    } finally {
      signal.removeEventListener("abort", cancel);
    }
  }

  /** Lets the daemon answer what was sent, then waits for the process to end. */
  async close(): Promise<void> {
    const timer = setTimeout(() => this.kill("did not stop"), this.#timeoutMs);
    await this.#send("shutdown").catch(() => undefined); // a dead daemon is closed enough
    this.#child.stdin.end();
    await this.ended;
    clearTimeout(timer);
  }

  kill(because: string): TitledError {
    this.#cause ??= this.#failure(because);
    this.#child.kill("SIGKILL");
    return this.#cause;
  }

  async #send<T>(method: string, ...args: unknown[]): Promise<T> {
    try {
      return await this.#connection.sendRequest<T>(method, ...args);
    } catch (error) {
      if (error instanceof rpc.ConnectionError || this.#cause) throw await this.ended;
      if (!(error instanceof rpc.ResponseError)) throw error;
      if (error.message === TOO_LARGE) throw new TitledError(TOO_LARGE, "too_large");
      const data = error.data as { reason?: string } | undefined;
      throw new TitledError(error.message, data?.reason, error.code);
    }
  }

  #route(handlers: Handlers): void {
    const connection = this.#connection;
    connection.onNotification("sessionTitle/didChange", (change: TitleChange) => {
      handlers.change(change);
    });
    connection.onNotification("window/logMessage", ({ message }: { message: string }) => {
      handlers.warning(message);
    });
    connection.onRequest(GENERATE, async (request, token) => {
      const call = new AbortController();
      if (token.isCancellationRequested) call.abort();
      token.onCancellationRequested(() => call.abort());
      this.#generating.add(call);
      try {
        call.signal.throwIfAborted();
        return await handlers.generate(request, call.signal);
      } finally {
        this.#generating.delete(call);
      }
    });
  }

  #watchProcess(program: string): Promise<TitledError> {
    let stderr = "";
    this.#child.stderr.setEncoding("utf8").on("data", (text: string) => {
      stderr = (stderr + text).slice(-KEPT_STDERR_CHARS);
    });
    this.#child.on("error", (error: NodeJS.ErrnoException) => {
      this.#cause ??=
        error.code === "ENOENT"
          ? new TitledError(`${program} was not found`, "not_installed")
          : this.#failure(`could not be started: ${error.message}`);
    });
    // A process that the child left behind may hold these pipes open for ever.
    this.#child.on("exit", () => {
      setTimeout(() => {
        this.#child.stdout.destroy();
        this.#child.stderr.destroy();
      }, 500).unref();
    });
    return new Promise((resolve) => {
      this.#child.on("close", (code, signal) => {
        const how = `ended (${signal ?? `exit code ${String(code)}`})`;
        this.#cause ??= this.#failure(stderr.trim() ? `${how}: ${stderr.trim()}` : how);
        this.#connection.dispose();
        for (const call of this.#generating) call.abort(this.#cause);
        resolve(this.#cause);
      });
    });
  }

  #failure(what: string): TitledError {
    const reason = this.#initialized ? "disconnected" : "start_failed";
    return new TitledError(`The titled daemon ${what}`, reason);
  }
}

/** One write a frame. The stock writer takes two, and a turn of the event loop. */
class FrameWriter extends rpc.AbstractMessageWriter implements rpc.MessageWriter {
  constructor(private readonly pipe: Writable) {
    super();
  }

  write(message: rpc.Message): Promise<void> {
    const body = JSON.stringify(message);
    const length = Buffer.byteLength(body);
    // The daemon would end the connection, and every other call with it.
    if (length > MAX_FRAME_BYTES) return Promise.reject(new Error(TOO_LARGE));
    this.pipe.write(`Content-Length: ${String(length)}\r\n\r\n${body}`);
    return Promise.resolve();
  }

  end(): void {
    this.pipe.end();
  }
}
