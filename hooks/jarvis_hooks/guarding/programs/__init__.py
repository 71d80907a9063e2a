"""What one simple command runs, writes and prints."""
