"""Files that dshd keeps, or reads for the user."""
