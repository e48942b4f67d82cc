"""Where edges come from: ConceptNet, PPDB, WordNet, lexicons and edge lists."""
