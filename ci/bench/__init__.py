"""`make bench`: Jarvis against its fastest peer, against itself at scale, and at its limits."""
