"""What every other package needs. No I/O."""
