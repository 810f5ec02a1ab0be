"""JSON-RPC in and out. The only package that knows pygls and lsprotocol."""
