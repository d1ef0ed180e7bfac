"""A Model Context Protocol server, with tools that read local files."""
