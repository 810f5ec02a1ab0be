"""Download SmolLM2-360M-Instruct and save it as the 8-bit GGUF file named on the command line.

llama.cpp's own converter needs PyTorch and is not in its conda package.
"""

import json
import sys
from pathlib import Path

import gguf
import ml_dtypes  # noqa: F401 (gives numpy the bfloat16 that the weights are stored in)
import numpy
from huggingface_hub import snapshot_download
from safetensors import safe_open

MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"
EIGHT_BIT = gguf.GGMLQuantizationType.Q8_0


def describe_network(writer, config):
    for setting, record in {
        "hidden_size": writer.add_embedding_length,
        "intermediate_size": writer.add_feed_forward_length,
        "max_position_embeddings": writer.add_context_length,
        "num_attention_heads": writer.add_head_count,
        "num_hidden_layers": writer.add_block_count,
        "num_key_value_heads": writer.add_head_count_kv,
        "rms_norm_eps": writer.add_layer_norm_rms_eps,
        "rope_theta": writer.add_rope_freq_base,
    }.items():
        record(config[setting])


def describe_tokenizer(writer, folder):
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    by_id = {number: token for token, number in tokenizer["model"]["vocab"].items()}
    kinds = [gguf.TokenType.NORMAL] * len(by_id)
    for added in tokenizer["added_tokens"]:
        kinds[added["id"]] = gguf.TokenType.CONTROL
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list([by_id[number] for number in range(len(by_id))])
    writer.add_token_types(kinds)
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)


def pair_rotary_rows(matrix, head_size):
    """Transformers rotates row i of a head with row i + half; llama.cpp rotates neighbours."""
    head, row = numpy.divmod(numpy.arange(len(matrix)), head_size)
    return matrix[head * head_size + row // 2 + row % 2 * (head_size // 2)]


def copy_weights(writer, folder, config):
    renamer = gguf.TensorNameMap(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    head_size = config["hidden_size"] // config["num_attention_heads"]
    with safe_open(folder / "model.safetensors", "numpy") as weights:
        for source in weights.keys():  # noqa: SIM118 (not a mapping)
            name = renamer.get_name(source.removesuffix(".weight")) + ".weight"
            values = weights.get_tensor(source).astype(numpy.float32)
            if ".attn_q." in name or ".attn_k." in name:
                values = pair_rotary_rows(values, head_size)
            if values.ndim == 1:
                writer.add_tensor(name, values)
            else:
                writer.add_tensor(name, gguf.quantize(values, EIGHT_BIT), raw_dtype=EIGHT_BIT)


def main(destination):
    wanted = ["config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json"]
    folder = Path(snapshot_download(MODEL, allow_patterns=wanted))
    config = json.loads((folder / "config.json").read_bytes())
    writer = gguf.GGUFWriter(destination, "llama")
    describe_network(writer, config)
    describe_tokenizer(writer, folder)
    copy_weights(writer, folder, config)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    main(sys.argv[1])
