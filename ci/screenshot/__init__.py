"""Makes docs/graph.png from the product itself: `python -m ci.screenshot`."""
