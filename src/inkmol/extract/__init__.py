"""From a `PageLayout` to a `PageResult`: text, structures and their labels."""
