"""Works out which files a search such as `find` would list, by reading the disk."""
