"""The pages on which people read a team's memory."""
