"""The views. Each calls the spine, and hands the answer to a template."""
