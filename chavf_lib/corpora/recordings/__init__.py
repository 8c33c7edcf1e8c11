"""The kinds of `Recording` that lie in files.

They stand apart from the loaders, so that an edit to a loader or to the HMMs keeps the cached mouths.
"""
