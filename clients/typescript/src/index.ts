export { connect, TitledClient } from "./client";
export type { CallOptions, ClientEvents, Provider } from "./client";
export { TitledError } from "./errors";
export type { ClientOptions, Method, Params, Result } from "./link";
export type * from "./protocol";
