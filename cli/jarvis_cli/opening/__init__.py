"""The parts of `jarvis start`: which projects, in which agent, in which terminal."""
