"""The processor at hand, and the number format that suits it."""

import torch

from keywright.engines.int8.instructions import best_kernel
from keywright.engines.pytorch.packed import HalfWeightLinear, OneDnnLinear, multiplies
from keywright.engines.resources import memory_size
from keywright.errors import InputError

CPU = torch.device("cpu")
DTYPES = {"bf16": torch.bfloat16, "fp16": torch.float16, "fp32": torch.float32}


def accelerators() -> list[torch.device]:
    present = torch.accelerator.current_accelerator(check_available=True)
    return [torch.device(present.type, index) for index in range(torch.accelerator.device_count())] if present else []


def named_device(name: str) -> torch.device:
    present = accelerators()
    choices = "cpu" + (f" or {present[0].type}" if present else "")
    try:
        device = torch.device(name)
    except (RuntimeError, TypeError):
        raise InputError(f'"{name}" is not a device; use {choices}') from None
    if device.type == "cpu":
        return CPU
    if torch.device(device.type, device.index or 0) not in present:
        raise InputError(f'this machine has no device "{name}"; use {choices}')
    return device


def has_fast_bf16(device: torch.device) -> bool:
    """Whether the hardware multiplies in bf16. Emulating it is much slower than fp32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and any(map(torch.cpu.get_capabilities().get, ("avx512_bf16", "amx_bf16")))


def memory_of(device: torch.device) -> int:
    """All of the machine's, which can swap other programs out; but of an accelerator's, only what is free."""
    if device.type == "cpu":
        return memory_size()
    if device.type == "mps":
        return max(torch.mps.recommended_max_memory() - torch.mps.current_allocated_memory(), 0)
    torch.accelerator.empty_cache()
    return torch.accelerator.get_memory_info(device)[0]


def best_precision(device: torch.device, is_llama_like: bool) -> str:
    if device.type != "cpu":
        # fp16 overflows in some other families, and in a fused Llama only the products are in 16 bits.
        return "bf16" if has_fast_bf16(device) else "fp16" if is_llama_like else "fp32"
    if is_llama_like:
        return f"int8-{best_kernel()}"
    if has_fast_bf16(device) and multiplies(lambda weight: OneDnnLinear(weight, None)):
        return "packed-bf16"
    return "packed-fp16" if packs_half_weights() else "fp32"


def packs_half_weights() -> bool:
    return bool(torch.cpu.get_capabilities().get("avx2")) and multiplies(lambda weight: HalfWeightLinear(weight, None))
