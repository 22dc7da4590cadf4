"""The optional open-vocabulary detector. Torch and transformers are imported only on use."""

from collections.abc import Sequence

import cv2
import numpy as np

from planner_loop_ros.core.errors import BadInput, Fault
from planner_loop_ros.perception.geometry import Array
from planner_loop_ros.perception.labels import Detector

MODEL_TYPES = ("owlv2", "owlvit")
TILES_ACROSS = 3
TILE_PX = 256
CONTEXT = 1.5
"""A tile's side, in lengths of its object."""
MIN_OVERLAP = 0.5
RIVALS = (
    ("mug", "cup", "coffee mug", "coffee cup", "teacup"),
    ("bowl", "dish"),
    ("bottle", "flask", "water bottle"),
    ("pen", "pencil", "marker", "stick"),
    ("block", "cube", "box", "brick", "carton"),
    ("cylinder", "can", "tin", "jar"),
    ("ball", "sphere"),
    ("book", "notebook"),
    ("phone", "mobile phone", "smartphone"),
    ("tool", "screwdriver", "wrench", "pliers", "hammer", "scissors"),
    ("fruit", "apple", "banana", "orange", "lemon", "pear"),
)
"""Things that desks hold. A row's first name competes unless the task asks for one of the row."""


def load_detector(model: str) -> Detector | None:
    return OwlDetector(model) if model else None


class OwlDetector:
    """Scores say little alone, as an absent name can outscore a real one; rivals settle it."""

    min_score = 0.1

    def __init__(self, model: str) -> None:
        try:
            import torch
            import transformers
        except ImportError as error:
            raise BadInput(
                f"the detector '{model}' needs {error.name}; run: pip install torch transformers"
            ) from None
        try:
            kind = transformers.AutoConfig.from_pretrained(model).model_type
            if kind not in MODEL_TYPES:
                raise ValueError(f"its type is {kind}; valid types: {', '.join(MODEL_TYPES)}")
            self._processor = transformers.AutoProcessor.from_pretrained(model)
            network = transformers.AutoModelForZeroShotObjectDetection.from_pretrained(model)
        except (OSError, ValueError, ImportError) as error:
            reason = " ".join(str(error).split())
            raise BadInput(f"the detector '{model}' cannot be loaded: {reason:.300}") from None
        self._network = network.to("cuda" if torch.cuda.is_available() else "cpu").eval()

    def scores(self, color: Array, boxes: Array, words: Sequence[str]) -> list[dict[str, float]]:
        names = [*dict.fromkeys(words), *(row[0] for row in RIVALS if not set(row) & set(words))]
        scores = []
        for start in range(0, len(boxes), TILES_ACROSS**2):
            sheet, targets = contact_sheet(color, boxes[start : start + TILES_ACROSS**2])
            found, chances = self._detect(sheet, names)
            for target in targets:
                best = chances[overlaps(found, target) > MIN_OVERLAP].max(axis=0, initial=0)
                scores.append(dict(zip(names, best.tolist(), strict=True)))
        return scores

    def _detect(self, sheet: Array, names: list[str]) -> tuple[Array, Array]:
        """Each proposed box in the sheet's pixels, and its score for each name."""
        import torch

        prompts = [[f"a photo of a {name}" for name in names]]
        inputs = self._processor(text=prompts, images=sheet, return_tensors="pt", truncation=True)
        try:
            with torch.inference_mode():
                output = self._network(**inputs.to(self._network.device))
        except RuntimeError as error:
            raise Fault(f"the detector failed: {error}") from None
        middle, size = np.split(output.pred_boxes[0].cpu().numpy() * len(sheet), 2, axis=1)
        chances = output.logits[0].sigmoid().cpu().numpy()
        return np.hstack([middle - size / 2, middle + size / 2]), chances


def contact_sheet(color: Array, boxes: Array) -> tuple[Array, Array]:
    """Each box enlarged on a tile of its own, so one pass sees small things well; and where."""
    sheet = np.full((TILES_ACROSS * TILE_PX, TILES_ACROSS * TILE_PX, 3), 128, np.uint8)
    targets = []
    for index, box in enumerate(boxes):
        corners = box.reshape(2, 2)
        scale = TILE_PX / (CONTEXT * np.ptp(corners, axis=0).max())
        shift = TILE_PX / 2 - scale * corners.mean(axis=0)
        top, left = np.multiply(divmod(index, TILES_ACROSS), TILE_PX)
        sheet[top : top + TILE_PX, left : left + TILE_PX] = cv2.warpAffine(
            color,
            np.column_stack([scale * np.eye(2), shift]),
            (TILE_PX, TILE_PX),
            flags=cv2.INTER_CUBIC,
            borderMode=cv2.BORDER_REPLICATE,
        )
        targets.append((corners * scale + shift + (left, top)).ravel())
    return sheet, np.array(targets)


def overlaps(boxes: Array, target: Array) -> Array:
    """Intersection over union."""
    shared = np.minimum(boxes[:, 2:], target[2:]) - np.maximum(boxes[:, :2], target[:2])
    both = np.maximum(shared, 0).prod(axis=1)
    areas = (boxes[:, 2:] - boxes[:, :2]).prod(axis=1) + (target[2:] - target[:2]).prod()
    return both / (areas - both)
