"""δ-pClusters and the uni-class model: interval patterns over the differences of columns."""
