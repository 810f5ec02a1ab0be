"""Live titles in agents that know nothing of titled: hooks, an ACP proxy, and writing back."""
