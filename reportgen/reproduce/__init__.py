"""What ties results to their inputs: provenance, claims, drift and the R script."""
