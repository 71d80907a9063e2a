"""Imports and exports of memories, graphs, handoffs and notes."""
