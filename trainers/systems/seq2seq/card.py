"""What the card of a fine-tuned model says about it."""

from collections.abc import Mapping

from stylegauge.text.escaping import markdown

_USAGE = """\
from transformers import {auto_class}, AutoTokenizer

model = {auto_class}.from_pretrained("PATH_OR_ID")
tokenizer = AutoTokenizer.from_pretrained("PATH_OR_ID")
style = model.config.rewrite_styles[-1]  # the list has every style that it learned to write
prompt = model.config.rewrite_prompt.format(style=style, text="It was not good.")
{encoding}
tokens = model.generate(**inputs)[0]{after_prompt}
print(tokenizer.decode(tokens, skip_special_tokens=True).strip())"""
_PLAIN = 'inputs = tokenizer(prompt, return_tensors="pt", return_token_type_ids=False)'
_CHAT = """\
inputs = tokenizer.apply_chat_template(
    [{"role": "user", "content": prompt}],
    add_generation_prompt=True,
    enable_thinking=False,
    return_tensors="pt",
)"""


def card_words(conditions: Mapping[str, object]) -> dict[str, str]:
    """See `System.card`."""
    has_encoder, rank = conditions["has_encoder"], conditions["lora_rank"]
    how = f"with LoRA of rank {rank}, which is merged into these weights" if rank else "whole"
    return {
        "summary": f"{markdown(str(conditions['model']))}, fine-tuned {how}.",
        "data": "on aligned pairs",
        "usage": _USAGE.format(
            auto_class="AutoModelForSeq2SeqLM" if has_encoder else "AutoModelForCausalLM",
            encoding=_CHAT if conditions["has_chat_template"] else _PLAIN,
            after_prompt="" if has_encoder else '[inputs["input_ids"].shape[1] :]',
        ),
        "training": "These are the weights of the last step. Each reference of a row made a pair.",
        "limits": "It writes only the styles in `rewrite_styles` of its config, and its output can "
        f"change the meaning. It stops after {conditions['max_tokens']} tokens, so give it a long "
        "text sentence by sentence.",
    }
