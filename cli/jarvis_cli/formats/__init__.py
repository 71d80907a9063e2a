"""Writes results as Markdown, Mermaid or draw.io, in which people's text stays text."""
