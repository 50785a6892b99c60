"""The tour, and the made-up sessions and output that it and the tests use."""
