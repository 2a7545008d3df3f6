"""What every subject needs. Nothing here imports TensorFlow until an op is asked for."""
