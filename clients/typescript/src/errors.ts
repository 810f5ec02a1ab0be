/**
 * A failed call. `reason` is the daemon's (such as `session_not_found`) or one of the client's:
 *
 * - `not_installed`: the executable was not found.
 * - `start_failed`: it did not start, did not answer, or speaks another protocol version.
 * - `disconnected`: the connection ended first, so a write may or may not have been committed.
 *
 * `code` is the JSON-RPC error code, if the daemon answered.
 */
export class TitledError extends Error {
  override name = "TitledError";

  constructor(
    message: string,
    readonly reason?: string,
    readonly code?: number,
  ) {
    super(message);
  }
}
