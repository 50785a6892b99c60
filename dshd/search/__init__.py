"""Find words in every session, and print the turns that they stand in."""
