"""Works out where a new memory file goes, what it is called and how it begins."""
