"""Keys, stored results and the cache folder."""
