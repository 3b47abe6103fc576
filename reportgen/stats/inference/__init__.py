"""Tests, intervals and the distributions behind them."""
