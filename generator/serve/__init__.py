"""The preview: a site that is rebuilt when its files change, and a server that tells open pages."""
