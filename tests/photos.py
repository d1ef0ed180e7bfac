"""Simulates a phone photograph of a clean page."""

import cv2
import numpy as np


def transform_page(page, size, skew, scale, fill=0):
    """Rotate `page` by `skew` degrees, with slight perspective, to fill `scale` of a frame of `size`."""
    height, width = page.shape[:2]
    rotation = cv2.getRotationMatrix2D((size[0] / 2, size[1] / 2), skew, scale)
    corners = np.float32([[0.03, 0], [0.97, 0], [1, 1], [0, 1]]) * size
    target = cv2.transform(corners[None].astype(np.float32), rotation)[0]
    source = np.float32([[0, 0], [width, 0], [width, height], [0, height]])
    return cv2.warpPerspective(page, cv2.getPerspectiveTransform(source, target), size, borderValue=fill)


def simulate_photo(
    page,
    size,
    *,
    skew=3,
    scale=0.85,
    table_colour=(120, 80, 50),
    shadow_gain=0.5,
    shadow_softness=0.02,
    seed=0,
):
    """Photograph the grey `page` on a textured table, with vignetting and a shadow over one corner."""
    rng = np.random.default_rng(seed)
    width, height = size
    paper_mask = transform_page(np.full_like(page, 255), size, skew, scale)[..., None] / np.float32(255)
    printed = (40 + transform_page(page, size, skew, scale, 255) * np.float32(0.75))[..., None]
    texture = cv2.resize(rng.normal(1, 0.12, (height // 60, width // 6)).astype(np.float32), size)[..., None]
    table = (1 - paper_mask) * texture * np.float32(table_colour)
    scene = paper_mask * printed * np.float32([1, 0.96, 0.88]) + table
    y, x = np.ogrid[0 : 1 : height * 1j, 0 : 1 : width * 1j]
    shadow = np.clip((0.6 * x + y - 1.05) / shadow_softness, 0, 1)
    illumination = (1 - 0.35 * x - 0.3 * (y - 0.4) ** 2) * (1 - (1 - shadow_gain) * shadow)
    blurred = cv2.GaussianBlur(scene * illumination[..., None].astype(np.float32), (0, 0), width / 3000 + 0.3)
    return (blurred + 3 * rng.standard_normal((height, width, 1), np.float32)).clip(0, 255).astype(np.uint8)
