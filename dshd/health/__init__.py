"""What dshd has failed to do, and what it would fail to do now."""
