"""Measures the speed against other readers. Run it as `./dev bench`."""
