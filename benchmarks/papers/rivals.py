"""The two models that the second paper sets against its CNN."""

import itertools

import torch
from torch import Tensor, nn
from torch.nn.functional import interpolate

_HIDDEN = 500
_STFT_WINDOW = 1024
_IMAGE_SIDE = 160
_SHOWN_DB = 80.0
_WEIGHTS = "hf-hub:timm/mobilenetv2_100.ra_in1k"


def perceptron(length: int, classes: int) -> nn.Sequential:
    """Return the paper's MLP, for input of shape (frames, 1, length)."""
    hidden = [
        (nn.Dropout(share), nn.Linear(width, _HIDDEN), nn.ReLU())
        for share, width in [(0.1, length), (0.2, _HIDDEN), (0.2, _HIDDEN)]
    ]
    return nn.Sequential(
        nn.Flatten(), *itertools.chain(*hidden), nn.Dropout(0.3), nn.Linear(_HIDDEN, classes)
    )


def spectrogram(frames: Tensor) -> Tensor:
    """Return shades from 0 to 1 in a square, with time across and low frequencies at the bottom.

    The paper gives the transform: Hamming's window of 1,024, 75% overlap, lines 5.38 Hz apart.
    """
    lines = torch.stft(
        frames[:, 0],
        n_fft=2 * _STFT_WINDOW,
        hop_length=_STFT_WINDOW // 4,
        win_length=_STFT_WINDOW,
        window=torch.hamming_window(_STFT_WINDOW),
        return_complex=True,
    )
    level_db = 20 * lines.abs().clamp(min=1e-9).log10()
    shades = (1 + (level_db - level_db.amax(dim=(1, 2), keepdim=True)) / _SHOWN_DB).clamp(min=0)
    square = interpolate(shades[:, None], _IMAGE_SIDE, mode="bilinear", antialias=True)
    return square[:, 0].flip(1)


class SpectrogramModel(nn.Module):
    """MobileNet-v2 as ImageNet left it, with a new last layer. It takes what `draw` gives."""

    def __init__(self, classes: int) -> None:
        import matplotlib as mpl
        import timm

        super().__init__()
        self.body = timm.create_model(_WEIGHTS, pretrained=True, num_classes=0).eval()
        self.body.requires_grad_(requires_grad=False)
        self.head = nn.Sequential(nn.Dropout(0.2), nn.Linear(self.body.num_features, classes))
        mean, std = (torch.tensor(self.body.pretrained_cfg[key]) for key in ("mean", "std"))
        self._palette = (torch.tensor(mpl.colormaps["viridis"].colors) - mean) / std

    def draw(self, frames: Tensor) -> Tensor:
        """Return the frames' spectrograms in colour, shape (frames, 3, side, side)."""
        shades = (spectrogram(frames) * (len(self._palette) - 1)).round().long()
        return self._palette[shades].permute(0, 3, 1, 2).contiguous()

    def forward(self, images: Tensor) -> Tensor:
        """Return logits."""
        return self.head(self.body(images))


def parameter_count(network: nn.Module) -> int:
    """Count as the paper does, with batch norm's running statistics."""
    return sum(each.numel() for each in network.state_dict().values() if each.is_floating_point())
