"""Factories that make valid ids, in a module for each kind of model."""
