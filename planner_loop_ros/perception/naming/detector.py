"""The optional open-vocabulary detector. Torch and transformers are imported only on use."""

from collections.abc import Sequence

import numpy as np

from planner_loop_ros.config.named_object import load_named
from planner_loop_ros.core.errors import BadInput, Fault
from planner_loop_ros.perception.geometry import Array
from planner_loop_ros.perception.naming.labels import Detector

MODEL_TYPES = ("owlv2", "owlvit")
MIN_OVERLAP = 0.5


def load_detector(model: str) -> Detector | None:
    if ":" in model:
        return load_named(model, "the detector")()
    return OwlDetector(model) if model else None


class OwlDetector:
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
        self._pads_to_square = kind == "owlv2"
        self._network = network.to("cuda" if torch.cuda.is_available() else "cpu").eval()

    def scores(self, color: Array, boxes: Array, names: Sequence[str]) -> list[dict[str, float]]:
        import torch

        prompts = [[f"a photo of a {name}" for name in names]]
        inputs = self._processor(text=prompts, images=color, return_tensors="pt", truncation=True)
        try:
            with torch.inference_mode():
                output = self._network(**inputs.to(self._network.device))
        except RuntimeError as error:
            raise Fault(f"the detector failed: {error}") from None
        height, width = color.shape[:2]
        scale = max(width, height) if self._pads_to_square else (width, height, width, height)
        middle, size = np.split(output.pred_boxes[0].cpu().numpy() * scale, 2, axis=1)
        found = np.hstack([middle - size / 2, middle + size / 2])
        chances = output.logits[0].sigmoid().cpu().numpy()
        fits = np.array([overlaps(found, box) for box in boxes])
        # A detection speaks only for the object that it fits best.
        own = (fits > MIN_OVERLAP) & (fits == fits.max(axis=0))
        return [
            dict(zip(names, chances[mine].max(axis=0, initial=0).tolist(), strict=True))
            for mine in own
        ]


def overlaps(boxes: Array, target: Array) -> Array:
    """Intersection over union."""
    shared = np.minimum(boxes[:, 2:], target[2:]) - np.maximum(boxes[:, :2], target[:2])
    both = np.maximum(shared, 0).prod(axis=1)
    areas = (boxes[:, 2:] - boxes[:, :2]).prod(axis=1) + (target[2:] - target[:2]).prod()
    return both / (areas - both)
