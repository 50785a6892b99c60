"""What a PowerShell command does, judged from its text. No I/O."""
