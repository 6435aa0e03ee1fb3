//! Converts SmolLM2's safetensors to the GGUF format that llama.cpp loads.

use std::fs;
use std::path::Path;

use serde_json::Value;

pub const SOURCES: [&str; 4] = ["config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"];

const ALIGNMENT: usize = 32;

const NAMES: [(&str, &str); 12] = [
    ("model.embed_tokens", "token_embd"),
    ("model.norm", "output_norm"),
    ("model.layers", "blk"),
    ("input_layernorm", "attn_norm"),
    ("post_attention_layernorm", "ffn_norm"),
    ("self_attn.q_proj", "attn_q"),
    ("self_attn.k_proj", "attn_k"),
    ("self_attn.v_proj", "attn_v"),
    ("self_attn.o_proj", "attn_output"),
    ("mlp.gate_proj", "ffn_gate"),
    ("mlp.up_proj", "ffn_up"),
    ("mlp.down_proj", "ffn_down"),
];

/// A value's type code, and its bytes.
struct Field(u32, Vec<u8>);

fn count(number: usize) -> [u8; 8] {
    (number as u64).to_le_bytes()
}

fn size(value: &Value) -> usize {
    value.as_u64().unwrap() as usize
}

fn unsigned(value: &Value) -> Field {
    Field(4, (size(value) as u32).to_le_bytes().into())
}

fn float(value: &Value) -> Field {
    Field(6, (value.as_f64().unwrap() as f32).to_le_bytes().into())
}

fn string(text: &str) -> Field {
    Field(8, [&count(text.len()), text.as_bytes()].concat())
}

fn array(items: impl Iterator<Item = Field>) -> Field {
    let (types, items): (Vec<_>, Vec<_>) = items.map(|Field(code, bytes)| (code, bytes)).unzip();
    Field(9, [&types[0].to_le_bytes()[..], &count(items.len()), &items.concat()].concat())
}

fn metadata(config: &Value, tokenizer: &Value, chat: &Value) -> Vec<(&'static str, Field)> {
    let mut tokens: Vec<_> = tokenizer["model"]["vocab"].as_object().unwrap().iter().collect();
    tokens.sort_by_key(|(_, id)| size(id));
    let is_control = |id| tokenizer["added_tokens"].as_array().unwrap().iter().any(|token| token["id"] == id);
    let types = (0..tokens.len()).map(|id| Field(5, if is_control(id) { 3_i32 } else { 1 }.to_le_bytes().into()));
    let merges = tokenizer["model"]["merges"].as_array().unwrap().iter();
    vec![
        ("general.architecture", string("llama")),
        ("llama.block_count", unsigned(&config["num_hidden_layers"])),
        ("llama.context_length", unsigned(&config["max_position_embeddings"])),
        ("llama.embedding_length", unsigned(&config["hidden_size"])),
        ("llama.feed_forward_length", unsigned(&config["intermediate_size"])),
        ("llama.attention.head_count", unsigned(&config["num_attention_heads"])),
        ("llama.attention.head_count_kv", unsigned(&config["num_key_value_heads"])),
        ("llama.attention.layer_norm_rms_epsilon", float(&config["rms_norm_eps"])),
        ("llama.rope.freq_base", float(&config["rope_theta"])),
        ("tokenizer.ggml.model", string("gpt2")),
        ("tokenizer.ggml.pre", string("smollm")),
        ("tokenizer.ggml.tokens", array(tokens.iter().map(|(token, _)| string(token)))),
        ("tokenizer.ggml.token_type", array(types)),
        ("tokenizer.ggml.merges", array(merges.map(|merge| string(merge.as_str().unwrap())))),
        ("tokenizer.ggml.bos_token_id", unsigned(&config["bos_token_id"])),
        ("tokenizer.ggml.eos_token_id", unsigned(&config["eos_token_id"])),
        ("tokenizer.chat_template", string(chat["chat_template"].as_str().unwrap())),
    ]
}

pub fn convert(folder: &Path) -> Vec<u8> {
    let [config, tokenizer, chat, weights] = SOURCES.map(|name| fs::read(folder.join(name)).unwrap());
    let (length, rest) = weights.split_first_chunk().unwrap();
    let (index, weights) = rest.split_at(u64::from_le_bytes(*length) as usize);
    let [config, tokenizer, chat, index] =
        [&config[..], &tokenizer, &chat, index].map(|text| serde_json::from_slice::<Value>(text).unwrap());
    let tensors: Vec<_> = index.as_object().unwrap().iter().filter(|(name, _)| *name != "__metadata__").collect();
    let fields = metadata(&config, &tokenizer, &chat);

    let mut head = [&b"GGUF\x03\0\0\0"[..], &count(tensors.len()), &count(fields.len())].concat();
    for (name, Field(code, bytes)) in fields {
        head.extend([&string(name).1[..], &code.to_le_bytes(), &bytes].concat());
    }
    let mut data = Vec::new();
    let head_rows = size(&config["hidden_size"]) / size(&config["num_attention_heads"]);
    for (name, tensor) in tensors {
        assert_eq!(tensor["dtype"], "BF16");
        let name = NAMES.iter().fold(name.clone(), |name, (theirs, ours)| name.replace(theirs, ours));
        let shape: Vec<_> = tensor["shape"].as_array().unwrap().iter().map(size).collect();
        let bytes = &weights[size(&tensor["data_offsets"][0])..size(&tensor["data_offsets"][1])];
        let (f32_code, bf16_code) = (0_u32, 30);
        head.extend(string(&name).1);
        head.extend((shape.len() as u32).to_le_bytes());
        head.extend(shape.iter().rev().flat_map(|&length| count(length)));
        head.extend(if shape.len() == 1 { f32_code } else { bf16_code }.to_le_bytes());
        head.extend(count(data.len()));
        if shape.len() == 1 {
            data.extend(bytes.chunks(2).flat_map(|half| [0, 0, half[0], half[1]]));
        } else if name.contains("attn_q") || name.contains("attn_k") {
            // llama.cpp rotates neighbouring rows of a head together, not its two halves.
            let row = shape[1] * 2;
            for (first, second) in bytes.chunks(row * head_rows).map(|rows| rows.split_at(rows.len() / 2)) {
                let pairs = first.chunks(row).zip(second.chunks(row));
                pairs.for_each(|(first, second)| data.extend_from_slice(&[first, second].concat()));
            }
        } else {
            data.extend_from_slice(bytes);
        }
        data.resize(data.len().next_multiple_of(ALIGNMENT), 0);
    }
    head.resize(head.len().next_multiple_of(ALIGNMENT), 0);
    [head, data].concat()
}
