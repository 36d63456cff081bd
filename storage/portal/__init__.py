"""The benchmark portal's tables, rights and queries. On a server they lie in the schema "portal"."""
