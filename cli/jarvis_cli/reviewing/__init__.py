"""The parts of `jarvis diff` and `jarvis check --ref`, which judge a commit before its merge."""
