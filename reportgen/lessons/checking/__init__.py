"""Holding what a lesson's code computes and prints to the engine's values."""
