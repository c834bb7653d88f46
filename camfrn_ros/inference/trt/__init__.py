"""The TensorRT backend, for TensorRT 10.3 to 11.x."""
