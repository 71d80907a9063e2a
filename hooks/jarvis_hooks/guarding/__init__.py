"""Works out what a tool call would do, and checks that against the guards."""
