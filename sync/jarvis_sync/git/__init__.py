"""What Jarvis asks of git, and the hooks that it installs there."""
