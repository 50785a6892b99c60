"""Put old results and arguments away, in rare, large batches."""
