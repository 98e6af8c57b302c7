"""Serve one of the SmolLM2 models with llama.cpp, on loopback.

It needs ``llama-server`` and ``llama-quantize`` on the PATH, and the package ``gguf``.
"""

import json
import socket
import subprocess
import time
import urllib.request
from contextlib import contextmanager, suppress
from pathlib import Path

import gguf
import ml_dtypes  # noqa: F401  it teaches NumPy bfloat16
import numpy as np
from huggingface_hub import hf_hub_download
from safetensors import safe_open

_PATIENCE = 120  # seconds for the server to start


def _read_json(model, file_name):
    return json.loads(Path(hf_hub_download(model, file_name)).read_bytes())


def _describe_network(writer, config):
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])


def _describe_tokenizer(writer, model):
    tokenizer = _read_json(model, "tokenizer.json")
    ids, special = tokenizer["model"]["vocab"], {t["content"] for t in tokenizer["added_tokens"]}
    pieces = sorted(ids, key=ids.get)
    kinds = gguf.TokenType
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(pieces)
    writer.add_token_types([kinds.CONTROL if p in special else kinds.NORMAL for p in pieces])
    writer.add_token_merges(tokenizer["model"]["merges"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(_read_json(model, "tokenizer_config.json")["chat_template"])


def _interleaved(matrix, n_heads):
    """Put each pair of rows that a position rotates side by side, as llama.cpp expects."""
    return matrix.reshape(n_heads, 2, -1, matrix.shape[1]).swapaxes(1, 2).reshape(matrix.shape)


def convert(model, path, precision):
    """Write a Hub model as a GGUF file, at a precision of llama.cpp's such as ``"Q8_0"``."""
    config, exact = _read_json(model, "config.json"), path.with_suffix(".float16")
    writer = gguf.GGUFWriter(exact, "llama")
    _describe_network(writer, config)
    _describe_tokenizer(writer, model)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    n_heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    with safe_open(hf_hub_download(model, "model.safetensors"), "numpy") as weights:
        for name in weights.keys():  # noqa: SIM118  it is no dict
            weight = weights.get_tensor(name)
            weight = weight.astype(np.float16 if weight.ndim == 2 else np.float32)
            if (layer := name.split(".")[-2]) in n_heads:
                weight = _interleaved(weight, n_heads[layer])
            writer.add_tensor(names.get_name(name, try_suffixes=[".weight"]), weight)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    subprocess.run(["llama-quantize", exact, path, precision], check=True, capture_output=True)
    exact.unlink()


@contextmanager
def serving(path, *options):
    """Run the server, and give its ``base_url`` once it is ready."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = ["llama-server", "-m", path, "--host", "127.0.0.1", "--port", str(port), *options]
    with path.with_suffix(".log").open("w") as log:
        server = subprocess.Popen(command, stdout=log, stderr=log)
    try:
        deadline = time.monotonic() + _PATIENCE
        while server.poll() is None and time.monotonic() < deadline:
            with suppress(OSError), urllib.request.urlopen(f"http://127.0.0.1:{port}/health"):
                break
            time.sleep(0.2)
        else:
            raise RuntimeError(f"llama-server did not start; see {path.with_suffix('.log')}.")
        yield f"http://127.0.0.1:{port}/v1"
    finally:
        server.kill()
        server.wait()
