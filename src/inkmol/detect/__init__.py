"""From a `Page` to its `PageLayout`. Nothing here runs a recogniser."""
