"""Shows who holds the GPU's memory, and who moved it."""
