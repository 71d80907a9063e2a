"""What is run on the product rather than shipped with it: the demo, checks and benchmarks."""
