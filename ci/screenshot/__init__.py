"""Makes the manual's pictures from the product itself. `python -m ci.screenshot` is the graph's."""
