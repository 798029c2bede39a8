"""Pattern structures for real data, and the scaling of tables."""
