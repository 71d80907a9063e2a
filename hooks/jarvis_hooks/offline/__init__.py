"""What the hooks know without the spine."""
