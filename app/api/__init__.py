"""HTTP alone: routes, schemas, errors, limits and the explorer."""
