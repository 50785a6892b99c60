"""What a bash or PowerShell command does, judged from its text. No I/O."""
