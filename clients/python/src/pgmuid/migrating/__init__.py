"""For applications whose keys muid-migrate changes."""
