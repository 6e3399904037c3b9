"""The HTTP server, its page, and the MCP server. All of them answer through one worker pool."""
