"""The implementation. Nothing here is public: users import from `tensorflow_ext`."""
