"""Read each topic's words from the documents that the network gives to it: one module a way."""
