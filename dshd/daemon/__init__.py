"""The running daemon: its state, operations, socket and watcher."""
