"""What is on disk: the data folder and the builds in it."""
