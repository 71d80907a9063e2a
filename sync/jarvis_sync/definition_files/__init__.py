"""Workflows, packs and skills: the files that are published beside the memories."""
