"""Workers, the cache and the output folder. Nothing here knows what an include is."""
