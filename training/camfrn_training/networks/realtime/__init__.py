"""`camfrn-rt`, the real-time joint model."""
