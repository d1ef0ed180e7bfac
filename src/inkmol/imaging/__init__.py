"""Image operations that loading, detection, recognition and training share."""
