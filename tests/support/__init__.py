"""The people, machines and repositories that tests are set among. All of them are real."""
