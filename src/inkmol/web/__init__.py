"""The web page and the HTTP API. The server is stateless: the browser stores the work under review."""
