import { EventEmitter } from "node:events";
import { TitledError } from "./errors";
import {
  type ClientOptions,
  type Handlers,
  Link,
  type Method,
  type Params,
  type Result,
} from "./link";
import type * as wire from "./protocol";

export interface CallOptions {
  /** Aborting rejects the call at once and cancels its work. A write already sent still commits. */
  signal?: AbortSignal;
}

type Options<M extends Method> = Omit<Params<M>, "sessionId" | "messages"> & CallOptions;

export interface Provider extends wire.RegisterParams {
  /** `signal` aborts when the answer is no longer wanted. */
  generate: Handlers["generate"];
}

export interface ClientEvents {
  /** A title changed, in a session that this client opened or wrote to, or in any after `watch`. */
  change: [wire.TitleChange];
  /** Automatic work failed, and the title stands. */
  warning: [string];
  /** The daemon answers, for the first time or again. Reload any list that is on show. */
  connect: [];
  /** The connection was lost or could not be made. */
  disconnect: [TitledError];
}

/** The methods after which the daemon reports a session's changes. */
const FOLLOWING = new Set<Method>([
  "session/open",
  "session/append",
  "session/import",
  "session/restore",
  "session/delete",
  "sessionTitle/rename",
  "sessionTitle/refresh",
  "sessionTitle/undo",
]);
const FIRST_RETRY_MS = 50;
const LONGEST_RETRY_MS = 10_000;

/** Starts the daemon and resolves once it answers. */
export async function connect(options?: ClientOptions): Promise<TitledClient> {
  const client = new TitledClient(options);
  await client.start();
  return client;
}

/** Connects on first use. After that it reconnects by itself, until `close`. */
export class TitledClient extends EventEmitter<ClientEvents> {
  #link?: Promise<Link>;
  #retry?: NodeJS.Timeout;
  #retryMs = FIRST_RETRY_MS;
  #hasConnected = false;
  #closed = false;
  #provider?: Provider;
  #watching = false;
  /** The `eventSeq` last reported for each followed session. */
  readonly #followed = new Map<string, number | undefined>();

  constructor(private readonly options: ClientOptions = {}) {
    super();
  }

  async start(): Promise<void> {
    await this.#connected();
  }

  /** Calls any method. Calls reach the daemon in the order made, and none is sent twice. */
  request<M extends Method>(
    method: M,
    params: Params<M>,
    { signal }: CallOptions = {},
  ): Promise<Result<M>> {
    const answer = this.#connected().then((link) => {
      this.#noteInterest(method, params);
      return link.request(method, params, signal);
    });
    return signal ? abortable(answer, signal) : answer;
  }

  open(sessionId: string, { signal, ...rest }: Options<"session/open"> = {}) {
    return this.request("session/open", { ...rest, sessionId }, { signal });
  }

  append(
    sessionId: string,
    messages: wire.Message[],
    { signal, ...rest }: Options<"session/append"> = {},
  ) {
    return this.request("session/append", { ...rest, sessionId, messages }, { signal });
  }

  get(sessionId: string, options?: CallOptions) {
    return this.request("sessionTitle/get", { sessionId }, options);
  }

  rename(sessionId: string, title: string, options?: CallOptions) {
    return this.request("sessionTitle/rename", { sessionId, title }, options);
  }

  refresh(sessionId: string, { signal, ...rest }: Options<"sessionTitle/refresh"> = {}) {
    return this.request("sessionTitle/refresh", { ...rest, sessionId }, { signal });
  }

  async history(sessionId: string, options?: CallOptions) {
    return (await this.request("sessionTitle/history", { sessionId }, options)).revisions;
  }

  list({ signal, ...params }: wire.ListParams & CallOptions = {}) {
    return this.request("session/list", params, { signal });
  }

  async watch(): Promise<void> {
    await this.request("sessionTitle/watch", {});
  }

  /** The provider titles what this client appends or refreshes, also after a reconnection. */
  async register(provider: Provider): Promise<void> {
    await this.#connected().then(async (link) => {
      await link.request("sessionTitle/register", registration(provider));
      this.#provider = provider;
    });
  }

  /** Aborts the provider's calls and resolves once they have settled. */
  async unregister(id: string): Promise<void> {
    try {
      await this.request("sessionTitle/unregister", { id });
    } finally {
      if (this.#provider?.id === id) this.#provider = undefined;
    }
  }

  /** Calls made before this are still answered. */
  async close(): Promise<void> {
    this.#closed = true;
    clearTimeout(this.#retry);
    await this.#link?.then(
      (link) => link.close(),
      () => undefined,
    );
  }

  #connected(): Promise<Link> {
    if (this.#closed) {
      return Promise.reject(new TitledError("The client has been closed", "disconnected"));
    }
    return (this.#link ??= this.#connect().catch((error: unknown) => {
      this.#lost(error instanceof TitledError ? error : new TitledError(String(error)));
      throw error;
    }));
  }

  async #connect(): Promise<Link> {
    clearTimeout(this.#retry);
    const link = new Link(this.options, {
      change: (change) => this.#report(change),
      warning: (message) => this.emit("warning", message),
      generate: (request, signal) => {
        if (!this.#provider) throw new Error("no provider is registered");
        return this.#provider.generate(request, signal);
      },
    });
    try {
      await link.initialize(this.options.settings);
      await this.#restore(link);
    } catch (error) {
      link.kill("could not be set up");
      throw error;
    }
    const since = Date.now();
    this.#hasConnected = true;
    void link.ended.then((cause) => {
      // A daemon that keeps dying young is restarted ever more slowly.
      if (Date.now() - since > LONGEST_RETRY_MS) this.#retryMs = FIRST_RETRY_MS;
      this.#lost(cause);
    });
    queueMicrotask(() => this.emit("connect"));
    return link;
  }

  async #restore(link: Link): Promise<void> {
    if (this.#provider) await link.request("sessionTitle/register", registration(this.#provider));
    // Opening each session again would bring back a deleted one, so hear all and filter.
    if (this.#watching || this.#followed.size) await link.request("sessionTitle/watch", {});
    const catchUp = async (sessionId: string) => {
      const title = await link.request("sessionTitle/get", { sessionId });
      if (title?.eventSeq !== this.#followed.get(sessionId)) this.#report({ sessionId, title });
    };
    // An id that the daemon refused the first time is refused again, which must not stop the rest.
    await Promise.allSettled([...this.#followed.keys()].map(catchUp));
  }

  #lost(cause: TitledError): void {
    this.#link = undefined;
    if (this.#closed) return;
    if (this.#hasConnected) {
      this.#retry = setTimeout(() => void this.start().catch(() => undefined), this.#retryMs);
      this.#retryMs = Math.min(2 * this.#retryMs, LONGEST_RETRY_MS);
    }
    this.emit("disconnect", cause);
  }

  #noteInterest(method: Method, params: object): void {
    const { sessionId } = params as wire.SessionParams;
    if (method === "sessionTitle/watch") this.#watching = true;
    else if (method === "session/close") this.#followed.delete(sessionId);
    else if (FOLLOWING.has(method) && !this.#followed.has(sessionId)) {
      this.#followed.set(sessionId, undefined);
    }
  }

  #report(change: wire.TitleChange): void {
    const followed = this.#followed.has(change.sessionId);
    if (followed) this.#followed.set(change.sessionId, change.title?.eventSeq);
    if (!change.title) this.#followed.delete(change.sessionId);
    if (followed || this.#watching) this.emit("change", change);
  }
}

function registration({ id, automatic }: Provider): wire.RegisterParams {
  return { id, automatic };
}

function abortable<T>(answer: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal.reason as Error);
    if (signal.aborted) abort();
    signal.addEventListener("abort", abort);
    void answer.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort));
  });
}
