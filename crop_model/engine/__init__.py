"""What compiles the processes and runs them on many seasons at once. It holds no agronomy."""
