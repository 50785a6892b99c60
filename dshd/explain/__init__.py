"""`dshd explain`: one session request by request, why the cache missed, and what to do about it."""
