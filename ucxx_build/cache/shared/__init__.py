"""The cache that machines share: a folder or a registry, holding results and compiler caches."""
