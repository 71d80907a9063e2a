"""Makes the manual's pictures from the product itself."""
