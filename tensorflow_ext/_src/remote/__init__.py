"""Files in object stores and on web servers, through fsspec. Nothing here imports TensorFlow."""
