"""The parts of `jarvis stats --cost`, which reads the agents' own transcripts."""
