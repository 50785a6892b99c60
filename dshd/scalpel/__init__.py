"""Turn dropping, and the views that help a user decide what to drop."""
