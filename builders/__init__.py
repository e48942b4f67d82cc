"""The offline builder: from sources and graphs to a published build."""
