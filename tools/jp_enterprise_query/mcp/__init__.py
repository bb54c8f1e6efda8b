"""`company mcp`: the service as tools, for clients such as Claude Desktop and Cursor."""
