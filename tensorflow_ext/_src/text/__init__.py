"""Tables, libsvm and sparse text."""
