"""Which of onnxruntime's providers runs the full-precision networks."""

from typing import Any

CPU = "CPUExecutionProvider"

_GPUS: dict[str, dict[str, str]] = {
    # The default search times every algorithm for each new shape, and no two strips are alike.
    "CUDAExecutionProvider": {"cudnn_conv_algo_search": "HEURISTIC"},
    "DmlExecutionProvider": {},
    "CoreMLExecutionProvider": {"ModelFormat": "MLProgram"},
}

use_gpu = False  # set once, as a reader starts


def providers() -> list[Any]:
    import onnxruntime

    offered = onnxruntime.get_available_providers() if use_gpu else []
    if "CUDAExecutionProvider" in offered:
        onnxruntime.preload_dlls()  # NVIDIA's wheels put them where the system does not look.
    return [*[(name, options) for name, options in _GPUS.items() if name in offered][:1], CPU]
