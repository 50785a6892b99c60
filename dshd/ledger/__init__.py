"""What dshd saved and what it cost, booked only once the log shows it."""
