"""Works out what a tool call would do, and holds that against the guards."""
