"""Whether a model can be loaded with no download."""

from huggingface_hub import constants

from keywright.engines import bundled
from keywright.engines.gguf.locating import is_gguf, locate_gguf
from keywright.engines.locating import locate
from keywright.errors import KeywrightError


def is_on_machine(name: str) -> bool:
    """It is looked for as loading would, with the Hub switched off."""
    was_offline, constants.HF_HUB_OFFLINE = constants.HF_HUB_OFFLINE, True
    try:
        return name != bundled.NAME and bool(locate_gguf(name) if is_gguf(name) else locate(name))
    except KeywrightError:
        return False
    finally:
        constants.HF_HUB_OFFLINE = was_offline
