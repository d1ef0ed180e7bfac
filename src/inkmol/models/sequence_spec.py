"""The constants that the training and the reading of sequence models share."""

MIN_PATCH_FOREGROUND_LEVEL = 40  # a patch of the image without such a pixel gets no token
