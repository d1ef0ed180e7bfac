#!/usr/bin/env python3
"""Score the boxes and compound labels that inkmol detects on pages against annotated ones."""

import argparse
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from inkmol import Reader, Structure
from inkmol.core.geometry import Box
from inkmol.core.table import stream_table

MIN_IOU = 0.5
BOX_COLUMNS = ("x", "y", "width", "height")


class Annotation(NamedTuple):
    box: Box
    label: str


GroundTruth = dict[tuple[Path, int], list[Annotation]]  # by file and page number


def read_ground_truth(directory: Path, boxes_path: Path, labels_path: Path | None) -> GroundTruth:
    """Read the tables of boxes and labels. A label's `number` is the position of its box, from 1."""
    label_rows = stream_table(labels_path, ("file", "number", "label")) if labels_path else ()
    labels = {(row["file"], int(row["number"])): row["label"] for _, row in label_rows}
    ground_truth: GroundTruth = defaultdict(list)
    for _, row in stream_table(boxes_path, ("file", *BOX_COLUMNS)):
        annotations = ground_truth[directory / row["file"], int(row.get("page", 1))]
        label = labels.get((row["file"], len(annotations) + 1), row.get("label", ""))
        annotations.append(Annotation(Box(*(float(row[column]) for column in BOX_COLUMNS)), label))
    return ground_truth


def compute_iou(first: Box, second: Box) -> float:
    """Return the intersection over union of two boxes."""
    overlap_x, overlap_y = (max(-gap, 0) for gap in first.compute_gaps(second))
    intersection = overlap_x * overlap_y
    return intersection / (first.width * first.height + second.width * second.height - intersection)


def match_boxes(
    detections: list[Structure], expected: list[Annotation]
) -> list[tuple[Structure, Annotation]]:
    """Pair `detections` with `expected` one to one, greedily by descending IoU."""
    candidates = [
        (compute_iou(detection.box, annotation.box), detection_index, annotation_index)
        for detection_index, detection in enumerate(detections)
        for annotation_index, annotation in enumerate(expected)
    ]
    matches: dict[int, int] = {}
    for iou, detection_index, annotation_index in sorted(candidates, reverse=True):
        if iou >= MIN_IOU and detection_index not in matches and annotation_index not in matches.values():
            matches[detection_index] = annotation_index
    return [(detections[i], expected[j]) for i, j in matches.items()]


def score_pages(ground_truth: GroundTruth) -> None:
    """Read each page of `ground_truth`, and print its counts and the overall scores."""
    reader, all_matches, detection_count = Reader(), [], 0
    for (path, page_number), expected in ground_truth.items():
        detections = [
            structure for structure in reader.read(path, pages=page_number, drawn_only=True) if structure.box
        ]
        matches = match_boxes(detections, expected)
        correct_count = sum(detection.label == annotation.label for detection, annotation in matches)
        counts = f"{len(expected)} expected, {len(detections)} detected, {len(matches)} matched"
        print(f"{path.name} {page_number}: {counts}, {correct_count} with the correct label")
        all_matches += matches
        detection_count += len(detections)
    labelled = [match.label == annotation.label for match, annotation in all_matches if annotation.label]
    unlabelled = [not match.label for match, annotation in all_matches if not annotation.label]
    for name, count, total in (
        ("recall", len(all_matches), sum(map(len, ground_truth.values()))),
        ("precision", len(all_matches), detection_count),
        ("correct labels", sum(labelled + unlabelled), len(all_matches)),
        ("  of labelled structures", sum(labelled), len(labelled)),
        ("  of unlabelled structures", sum(unlabelled), len(unlabelled)),
    ):
        print(f"{name}: {count} of {total}, {100 * count / max(total, 1):.1f}%")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path, help="the directory of the images or PDFs")
    parser.add_argument("boxes", type=Path, help="a table of file, x, y, width, height[, page][, label]")
    parser.add_argument(
        "--labels", type=Path, help="a table of file, number, label, if `boxes` has no labels"
    )
    arguments = parser.parse_args()
    score_pages(read_ground_truth(arguments.directory, arguments.boxes, arguments.labels))


if __name__ == "__main__":
    main()
