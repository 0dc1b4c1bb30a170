"""SigLIP, which turns pictures and words into vectors that can be compared."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch.nn.functional import normalize

from rlgui.arrays import Floats, Pixels
from rlgui.errors import InputError, first_line

# Each is a way to say it, with what to put in it for nobody in particular.
_PHRASES = (
    ("{}", "a person"),
    ("a photo of {}", "a person"),
    ("a photo of a person {}", ""),
    ("a blurry photo of a pedestrian: {}", ""),
)
# Some pictures fit any words about a person. This much of that fit is taken off.
_NOBODY_IN_PARTICULAR = 0.5


class Siglip:
    def __init__(self, folder: Path, device: torch.device) -> None:
        import tokenizers
        import transformers

        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            model: Any = transformers.SiglipModel.from_pretrained(
                folder, use_safetensors=True, dtype=torch.float32, local_files_only=True
            )
            self._tokenizer = tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json"))
        # Both libraries raise many kinds of error for a folder that does not fit.
        except Exception as error:
            cause = f"cannot be loaded as SigLIP: {first_line(error)[:200]}"
            raise InputError(folder, cause) from error
        self._model, self._device = model.eval().to(device), device
        text, side = model.config.text_config, model.config.vision_config.image_size
        self._tokenizer.enable_truncation(text.max_position_embeddings)
        self._tokenizer.enable_padding(
            pad_id=text.pad_token_id, length=text.max_position_embeddings
        )
        self.size = side, side // 2  # of a person, who is then padded to a square
        self._nobody = self._of_phrases([form.format(words) for form, words in _PHRASES])

    def of_pictures(self, pictures: Pixels) -> Floats:
        pixels = torch.tensor(pictures, device=self._device).permute(0, 3, 1, 2) / 127.5 - 1
        spare = self.size[0] - self.size[1]
        square = torch.nn.functional.pad(pixels, (spare // 2, spare - spare // 2))
        with torch.no_grad():
            vectors = self._model.vision_model(pixel_values=square).pooler_output
        return np.asarray(normalize(vectors).cpu().numpy())

    def of_words(self, words: str) -> Floats:
        fit = self._of_phrases([form.format(words) for form, _ in _PHRASES])
        return fit - _NOBODY_IN_PARTICULAR * self._nobody

    def _of_phrases(self, phrases: list[str]) -> Floats:
        tokens = [each.ids for each in self._tokenizer.encode_batch(phrases)]
        with torch.no_grad():
            vectors = self._model.text_model(input_ids=torch.tensor(tokens, device=self._device))
        return np.asarray(normalize(vectors.pooler_output).mean(0).cpu().numpy())
