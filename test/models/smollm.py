"""SmolLM2-360M behind a real llama-server, set up on first use in the user's cache."""

import json
import os
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from http.client import HTTPConnection
from importlib.util import find_spec
from pathlib import Path

MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "planner_loop_ros"
_START_S = 180


class Unavailable(Exception):
    pass


def _program():
    installed = CACHE / "llama.cpp" / "bin" / "llama-server"
    if found := shutil.which("llama-server") or shutil.which(installed):
        return found
    if not shutil.which("micromamba"):
        raise Unavailable("put llama-server on PATH, or micromamba so that it can be installed")
    create = ["micromamba", "create", "-y", "-p", installed.parents[1], "-c", "conda-forge"]
    done = subprocess.run([*create, "llama.cpp=*=cpu*"], capture_output=True, text=True)
    if done.returncode:
        raise Unavailable(f"micromamba could not install llama.cpp: {done.stderr[-300:]}")
    return installed


def _weights():
    path = CACHE / "smollm2-360m-instruct-q8_0.gguf"
    if path.exists():
        return path
    needed = ("gguf", "huggingface_hub", "safetensors", "torch")
    if missing := [name for name in needed if not find_spec(name)]:
        raise Unavailable(f"converting {MODEL} needs: pip install {' '.join(missing)}")
    from huggingface_hub import snapshot_download

    files = ["config.json", "tokenizer*.json", "model.safetensors"]
    try:
        folder = Path(snapshot_download(MODEL, allow_patterns=files))
    except OSError as error:
        raise Unavailable(f"{MODEL} cannot be downloaded: {error}") from None
    CACHE.mkdir(parents=True, exist_ok=True)
    _convert(folder, path.with_suffix(".draft"))
    return path.with_suffix(".draft").rename(path)


def _convert(folder, path):
    import gguf
    from safetensors.torch import load_file

    config = json.loads((folder / "config.json").read_text())
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads["q_proj"])
    writer.add_head_count_kv(heads["k_proj"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])

    tokenizer = json.loads((folder / "tokenizer.json").read_text())
    ids, special = tokenizer["model"]["vocab"], {each["id"] for each in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(sorted(ids, key=ids.get))
    kinds = gguf.TokenType
    writer.add_token_types(
        [kinds.CONTROL if n in special else kinds.NORMAL for n in range(len(ids))]
    )
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, tensor in load_file(folder / "model.safetensors").items():
        values = tensor.float().numpy()
        if count := heads.get(name.split(".")[-2]):
            # Rotary pairs are a head's two halves in the checkpoint, and neighbours in llama.cpp.
            halves = values.reshape(count, 2, -1, values.shape[1])
            values = halves.swapaxes(1, 2).reshape(values.shape)
        kind = gguf.GGMLQuantizationType["Q8_0" if values.ndim == 2 else "F32"]
        new_name = names.get_name(name, try_suffixes=(".weight",))
        writer.add_tensor(new_name, gguf.quantize(values, kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _is_ready(port):
    with suppress(OSError):
        connection = HTTPConnection("127.0.0.1", port, timeout=5)
        connection.request("GET", "/health")
        with connection.getresponse() as response:
            return response.status == 200
    return False


@contextmanager
def llama_server():
    """Yields the `llm` parameters that reach it."""
    program, weights, log = _program(), _weights(), CACHE / "llama-server.log"
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    options = f"--host 127.0.0.1 --port {port} --threads 1 --parallel 1 --ctx-size 2048"
    command = ["nice", program, "--model", weights, *options.split()]
    with log.open("w") as file, subprocess.Popen(command, stdout=file, stderr=file) as server:
        try:
            deadline_s = time.monotonic() + _START_S
            while not _is_ready(port):
                if server.poll() is not None or time.monotonic() > deadline_s:
                    raise RuntimeError(f"llama-server did not start: {log.read_text()[-1000:]}")
                time.sleep(0.2)
            yield {
                "llm.base_url": f"http://127.0.0.1:{port}/v1",
                "llm.model": MODEL,
                "llm.temperature": 0,
                "llm.max_tokens": 160,
                "llm.max_retries": 1,
                "llm.timeout_s": 300,
            }
        finally:
            server.kill()
