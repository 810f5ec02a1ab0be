// Generated from docs/protocol.schema.json by `npm run generate`. Do not edit.

/** The methods that the server receives. */
export interface ServerMethods {
  "sessionTitle/get": { params: SessionParams; result: Snapshot | null };
  "sessionTitle/rename": { params: RenameParams; result: Snapshot };
  "sessionTitle/refresh": { params: RefreshParams; result: Snapshot | null };
  "sessionTitle/undo": { params: SessionParams; result: Snapshot };
  "sessionTitle/register": { params: RegisterParams; result: null };
  "sessionTitle/unregister": { params: UnregisterParams; result: null };
  "sessionTitle/prompt": { params: PromptParams; result: ModelPrompt };
  "sessionTitle/readReply": { params: ReadReplyParams; result: Suggestion };
  "sessionTitle/recordRequest": { params: RecordRequestParams; result: Recorded };
  "sessionTitle/recordResult": { params: RecordResultParams; result: Recorded };
  "sessionTitle/recordSync": { params: RecordSyncParams; result: Recorded };
  "sessionTitle/history": { params: SessionParams; result: History };
  "sessionTitle/suggest": { params: SuggestParams; result: Suggestion };
  "sessionTitle/watch": { params: NoParams; result: null };
  "session/append": { params: AppendParams; result: Appended };
  "session/import": { params: ImportParams; result: Appended };
  "session/restore": { params: RestoreParams; result: Restored };
  "session/open": { params: OpenParams; result: Snapshot | null };
  "session/close": { params: SessionParams; result: null };
  "session/delete": { params: SessionParams; result: null };
  "session/events": { params: EventsParams; result: Events };
  "session/list": { params: ListParams; result: SessionPage };
  "session/projects": { params: ProjectsParams; result: Projects };
  "store/usage": { params: NoParams; result: UsageReport };
  "store/rebuild": { params: RebuildParams; result: Rebuilt };
  "server/caller": { params: CallerParams; result: null };
  "server/status": { params: NoParams; result: Status };
  "server/settings": { params: NoParams; result: SettingsReport };
  "server/stop": { params: NoParams; result: null };
}

/** The methods that the client receives. */
export interface ClientMethods {
  "sessionTitle/didChange": { params: TitleChange; result: null };
  "sessionTitle/generate": { params: GenerateParams; result: GenerateResult };
}

/** How titles are made. */
export interface Settings {
  enabled?: boolean;
  automatic?: "all-prompts" | "first-prompt" | "first-reply" | "on-drift";
  maxWords?: number;
  maxChars?: number;
  maxBytes?: number;
  style?: "kebab" | "sentence";
  language?: string | null;
  timeoutMs?: number;
  model?: ModelSettings;
}

/** The built-in model provider. It is off until `baseUrl` and a model are named. */
export interface ModelSettings {
  name?: string | null;
  baseUrl?: string | null;
  endpoint?: string | null;
  apiKeyEnv?: string | null;
  followRoute?: boolean;
  output?: "json_schema" | "text" | "tool";
  promptTemplate?: string | null;
  maxTokens?: number | null;
  extraBody?: Record<string, unknown>;
  concurrency?: number;
}

/** Names a session. */
export interface SessionParams {
  sessionId: string;
}

/** One revision of a title. */
export interface Snapshot {
  title: string;
  source: Source;
  messageSeqs: number[];
  eventSeq: number;
  updatedAt: number;
}

/** Who made a title. A `provider` names itself and perhaps its model; `imported` its app. */
export interface Source {
  kind: "fallback" | "imported" | "provider" | "user";
  provider?: string | null;
  model?: Route | null;
  app?: string | null;
}

/** A model and who serves it. */
export interface Route {
  provider: string;
  model: string;
}

export interface RenameParams {
  sessionId: string;
  title: string;
}

/** With `pin`, the new title is also made the user's own, in the same commit. */
export interface RefreshParams {
  sessionId: string;
  requireProvider?: boolean;
  ifUnpinned?: boolean;
  pin?: boolean;
}

export interface RegisterParams {
  id: string;
  automatic: "all-prompts" | "first-prompt" | "first-reply" | "on-drift";
}

export interface UnregisterParams {
  id: string;
}

/** The dialogue as `sessionTitle/generate` gave it. `template` is as `model.promptTemplate`. */
export interface PromptParams {
  messages: Turn[];
  replies?: Turn[];
  template?: string | null;
}

/** A logged prompt or reply. */
export interface Turn {
  seq: number;
  text: string;
}

export interface ModelPrompt {
  system: string;
  messages: Record<string, string>[];
  messageSeqs: number[];
  maxTokens: number;
}

/** What went into the prompt, and the model's answer as an OpenAI assistant message. */
export interface ReadReplyParams {
  messages: Turn[];
  replies?: Turn[];
  template?: string | null;
  message: Record<string, unknown>;
  finishReason?: string | null;
}

export interface Suggestion {
  title: string | null;
}

/** What a model is about to see. Further fields are logged with these. */
export interface RecordRequestParams {
  sessionId: string;
  titleProvider: string;
  messages: unknown[];
  messageSeqs?: number[] | null;
  route?: Route | null;
  system?: string | null;
  maxTokens?: number | null;
}

export interface Recorded {
  seq: number;
}

export interface RecordResultParams {
  sessionId: string;
  requestSeq: number;
  outcome: string;
  durationMs: number;
  usage?: TokenUsage | null;
}

export interface TokenUsage {
  inputTokens?: number;
  outputTokens?: number;
}

/** A title about to be written into a host, over `previous`. `run` groups one sync's writes. */
export interface RecordSyncParams {
  sessionId: string;
  app: string;
  title: string;
  previous?: HostTitle | null;
  run?: string | null;
}

/** The title that a session has in its host. `byUser`: the host shows that a person typed it.

`time` is the earliest that it can have been given. `typed`: the host recorded a rename then. */
export interface HostTitle {
  title: string;
  byUser?: boolean;
  time?: number | null;
  typed?: boolean;
}

export interface History {
  revisions: Snapshot[];
}

export interface SuggestParams {
  messages: Message[];
}

/** A message as its host has it. `time` is in Unix milliseconds.

An `early` one has no id yet, and is not logged again when it comes with one. */
export interface Message {
  role: string;
  content?: string | unknown[] | Record<string, unknown> | null;
  id?: string | null;
  synthetic?: boolean | null;
  time?: number | null;
  early?: boolean;
}

/** For a method that takes none. */
export type NoParams = Record<string, never>;

export interface AppendParams {
  sessionId: string;
  messages: Message[];
  route?: Route | null;
}

export interface Appended {
  seqs: (number | null)[];
  title: Snapshot | null;
}

/** A session as its host has it. `parentSessionId` is only noted: no log is copied. */
export interface ImportParams {
  sessionId: string;
  app?: string | null;
  cwd?: string | null;
  interactive?: boolean | null;
  parentSessionId?: string | null;
  messages?: Message[];
  route?: Route | null;
  title?: HostTitle | null;
  createdAt?: number | null;
}

/** Consecutive events of an exported log, from 0 or from where the last request stopped. */
export interface RestoreParams {
  sessionId: string;
  events: Event[];
}

/** One entry of a session's log. Only a provider's title has `started`. */
export interface Event {
  seq: number;
  time: number;
  type: string;
  data: Record<string, unknown>;
  started?: Moment | null;
}

/** When work began: the length of the log then, and the time to break ties. */
export interface Moment {
  seq: number;
  time: number;
}

export interface Restored {
  added: number;
  title: Snapshot | null;
}

export interface OpenParams {
  sessionId: string;
  app?: string | null;
  cwd?: string | null;
  interactive?: boolean | null;
  parentSessionId?: string | null;
}

export interface EventsParams {
  sessionId: string;
  afterSeq?: number;
  limit?: number;
  type?: string | null;
  newestFirst?: boolean;
}

export interface Events {
  events: Event[];
  more: boolean;
}

/** Every filter that is given must hold. An empty `cwd` selects the sessions with no folder. */
export interface ListParams {
  query?: string | null;
  app?: string | null;
  cwd?: string | null;
  sessionId?: string | null;
  idPrefix?: string | null;
  parentSessionId?: string | null;
  activeBefore?: number | null;
  limit?: number;
  cursor?: string | null;
}

export interface SessionPage {
  sessions: SessionInfo[];
  nextCursor?: string | null;
}

/** A row of `session/list`. `activeAt` is the time of the latest message. */
export interface SessionInfo {
  sessionId: string;
  title: Snapshot | null;
  createdAt: number;
  activeAt: number;
  prompts: number;
  interactive: boolean;
  app?: string | null;
  cwd?: string | null;
  parentSessionId?: string | null;
}

export interface ProjectsParams {
  limit?: number;
}

export interface Projects {
  projects: Project[];
  more: boolean;
}

/** The sessions of one folder. An empty `cwd` stands for those with none. */
export interface Project {
  cwd: string;
  sessions: number;
  activeAt: number;
}

/** Model calls in the logs, and how many of them did not end `ok`. */
export interface UsageReport {
  sessions: number;
  calls: number;
  failed: number;
  inputTokens: number;
  outputTokens: number;
}

export interface RebuildParams {
  workDoneToken?: number | string | null;
}

/** `repaired` counts the sessions whose stored state differed from the fold of their log. */
export interface Rebuilt {
  sessions: number;
  repaired: number;
}

/** The environment whose settings and keys apply to this connection. */
export interface CallerParams {
  environ: Record<string, string>;
}

/** `storeId` is drawn when a store is made, so it tells a new one in the same place. */
export interface Status {
  version: string;
  pid: number;
  store: string;
  storeId: string;
  resident: boolean;
  connections: number;
  runningCalls: number;
}

export interface SettingsReport {
  file: string;
  settings: SettingInForce[];
}

/** `origin` is `default`, a file's path, a variable's name or `initializationOptions`. */
export interface SettingInForce {
  name: string;
  value: unknown;
  origin: string;
}

export interface TitleChange {
  sessionId: string;
  title: Snapshot | null;
}

/** What a provider is given: the prompts and replies so far, oldest first. */
export interface GenerateParams {
  sessionId: string;
  provider: string;
  messages: Turn[];
  replies: Turn[];
  route?: Route | null;
}

/** A provider's answer, with the prompts that it drew on. */
export interface GenerateResult {
  title: string;
  messageSeqs: number[];
  model?: Route | null;
}
