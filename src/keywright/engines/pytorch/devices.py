"""The processor at hand, and the number format that suits it."""

import torch

from keywright.engines.pytorch.int8 import best_kernel
from keywright.engines.resources import memory_size
from keywright.errors import InputError

DTYPES = {"bf16": torch.bfloat16, "fp16": torch.float16, "fp32": torch.float32}


def choose_device(name: str | None) -> torch.device:
    present = torch.accelerator.current_accelerator(check_available=True)
    if name in (None, "auto"):
        return present or torch.device("cpu")
    choices = "cpu" + (f" or {present.type}" if present else "")
    try:
        device = torch.device(name)
    except RuntimeError:
        raise InputError(f'"{name}" is not a device; use {choices}') from None
    if device.type != "cpu" and not (
        present and device.type == present.type and (device.index or 0) < torch.accelerator.device_count()
    ):
        raise InputError(f'this machine has no device "{name}"; use {choices}')
    return device


def has_fast_bf16(device: torch.device) -> bool:
    """Whether the hardware multiplies in bf16. Emulating it is much slower than fp32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and any(map(torch.cpu.get_capabilities().get, ("avx512_bf16", "amx_bf16")))


def memory_of(device: torch.device) -> int:
    return torch.cuda.get_device_properties(device).total_memory if device.type == "cuda" else memory_size()


def best_precision(device: torch.device, is_llama_like: bool) -> str:
    if device.type != "cpu":
        # fp16 overflows in some other families, and in a fused Llama only the products are in 16 bits.
        return "bf16" if has_fast_bf16(device) else "fp16" if is_llama_like else "fp32"
    if is_llama_like:
        return f"int8-{kernel}" if (kernel := best_kernel()) else "fp32"
    if has_fast_bf16(device) and torch.ops.mkldnn._is_mkldnn_bf16_supported():
        return "packed-bf16"
    if torch.cpu.get_capabilities().get("avx2") and torch.backends.quantized.engine in ("x86", "fbgemm"):
        return "packed-fp16"
    return "fp32"
