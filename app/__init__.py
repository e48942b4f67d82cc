"""The service: terms, stored builds, queries and HTTP."""

RELEASE = "0.1.0"
