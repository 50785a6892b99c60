"""`dshd cost`: what every session spent, from the index."""
