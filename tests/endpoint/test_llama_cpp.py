"""A real model in a real llama-server, and as a GGUF file. The server is found on PATH."""

import shutil
import socket
import subprocess
import time

import gguf_files
import httpx
import pytest
from transformers import AutoModelForCausalLM, AutoTokenizer

from keywright import EndpointError, ModelError, Writer

pytestmark = pytest.mark.real_model

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
KEY = "key-of-the-test"


@pytest.fixture(scope="module")
def model_file(tmp_path_factory):
    network, tokenizer = AutoModelForCausalLM.from_pretrained(MODEL), AutoTokenizer.from_pretrained(MODEL)
    return gguf_files.save(tmp_path_factory.mktemp("real") / "small.gguf", network, tokenizer, "smollm", half=True)


@pytest.fixture(scope="module")
def url(request):
    program = shutil.which("llama-server") or pytest.skip("llama-server is not installed")
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    options = f"--host 127.0.0.1 --port {port} --api-key {KEY} --ctx-size 2048 --threads 1 --offline --log-disable"
    with subprocess.Popen([program, "--model", request.getfixturevalue("model_file"), *options.split()]) as server:
        try:
            while not _is_up(f"http://127.0.0.1:{port}/health"):
                assert server.poll() is None
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


def _is_up(health):
    try:
        return httpx.get(health, trust_env=False).is_success
    except httpx.TransportError:
        return False


def test_through_the_server(url, tiny_folder, monkeypatch):
    writer = Writer("small", endpoint=url, local_model=tiny_folder)
    with pytest.raises(EndpointError, match="set KEYWRIGHT_API_KEY"):
        writer.story(["dog"])
    monkeypatch.setenv("KEYWRIGHT_API_KEY", KEY)

    result = writer.write("In one sentence, say what a dog is.", ["dog"], words=(4, 50), seed=1, allow_new=True)
    assert result.satisfied
    assert result.written_by[0] == "draft: small"
    assert result.usage["completion_tokens"] >= result.words

    with pytest.raises(ModelError, match=r"refused this request.*context"):
        writer.write("Count on: " + "1 " * 1500, ["dog"])


def test_as_a_file(request):
    pytest.importorskip("llama_cpp")
    writer = Writer(request.getfixturevalue("model_file"))
    result = writer.story(["Zoë@start", "東京", "AT&T@end"], words=(16, 20), seed=1, effort="fast", beams=4)
    assert result.satisfied
