"""Where vectors come from: files and sentence encoders."""
