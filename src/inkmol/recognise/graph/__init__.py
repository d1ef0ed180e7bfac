"""The default recogniser: a small network detects keypoints and characters, and classifies their links."""
