"""The data that the recipe `starter` is built from. LICENSES.md gives its credits."""
