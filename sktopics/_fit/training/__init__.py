"""Train any module on sparse batches. This is the only package that imports skorch."""
