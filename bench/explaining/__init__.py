"""Scores `darn explain` on subjects whose inputs are labelled without darn."""
