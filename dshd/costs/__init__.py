"""Prices, and the ledger of what dshd saved and what it cost."""
