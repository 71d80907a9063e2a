"""One module for each hook that an agent runs."""
