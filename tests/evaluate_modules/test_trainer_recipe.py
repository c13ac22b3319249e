import pytest
import sacrebleu
import transformers
from datasets import load_dataset

from tests.support import ROOT, snippet, tiny_model


def test_the_documented_recipe_scores_what_the_trainer_generated(reviews, sources, tmp_path):
    rows = load_dataset(str(reviews), split="test").select(range(35, 47))
    sizes = {"decoder_ffn_dim": 8, "encoder_ffn_dim": 8, "decoder_layers": 1, "init_std": 1.0}
    folder = tiny_model(tmp_path, "bart", "AutoModelForSeq2SeqLM", rows["text"], **sizes)
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    names, judged = {}, []
    exec(snippet(ROOT / "docs/guides/publishing.md"), names)

    def judge(texts):
        judged.extend(texts)
        return ["positive"] * len(texts)

    trainer = transformers.Seq2SeqTrainer(
        transformers.AutoModelForSeq2SeqLM.from_pretrained(folder),
        transformers.Seq2SeqTrainingArguments(
            tmp_path, predict_with_generate=True, generation_max_length=9, use_cpu=True
        ),
        data_collator=transformers.DataCollatorForSeq2Seq(tokenizer),
        compute_metrics=names["transfer_metrics"](tokenizer, rows, judge),
    )
    encoded = rows.map(
        lambda row: tokenizer(row["text"], text_target=row["references"][0]),
        remove_columns=rows.column_names,
    )
    scores = trainer.evaluate(encoded)
    assert scores["eval_style_accuracy"] == pytest.approx(5 / 12)
    expected = sacrebleu.corpus_bleu(judged, [sources[35:47]]).score
    assert 0 < scores["eval_input_bleu"] == pytest.approx(expected)
