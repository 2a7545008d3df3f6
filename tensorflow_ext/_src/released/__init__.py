"""The import paths of earlier releases. Each module here is also `tensorflow_ext.NAME`.

They exist so that old programs and pickles keep working. New code does not use them.
"""
