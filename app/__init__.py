"""The service: terms, stored builds, queries and HTTP."""
