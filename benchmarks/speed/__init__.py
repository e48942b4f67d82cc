"""Our speed beside the peers', in one run on the same vectors. `make bench` runs it."""
