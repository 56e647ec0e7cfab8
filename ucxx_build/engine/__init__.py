"""Docker engines and registries."""
