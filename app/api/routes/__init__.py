"""The routes, by family. Each one parses, asks the space, and answers."""
