"""The columns that are found without being named. Of two that a table has, the earlier wins."""

CONTENT_ID = ("content_id", "chunk_id", "pair_id", "prompt_id", "question_id", "id")
TEXT = ("text", "sentence", "comment", "review")
LABEL = ("label", "style", "class", "gold", "true_label")
PREDICTION = ("prediction", "predicted", "pred", "predicted_label")
TOPIC = ("topic",)
LIKE_TOPIC = (*TOPIC, "domain", "genre", "theme", "subreddit", "book")
SPLIT = ("split",)
REQUEST_ID = "custom_id"  # what the user called a request to a batch API
ROW_ID = ("id", "chunk_id", REQUEST_ID)
SOURCE = ("source", "src", "input", "original", "text")
OUTPUT = (
    *("output", "prediction", "hypothesis", "hyp", "rewrite", "generation", "generated", "text"),
    *("outputs", "samples", "generations", "predictions"),
)
REFERENCE = ("reference", "references", "ref", "refs")
TARGET_STYLE = ("target_style", "target_label")
SCORE = ("score",)
SYSTEM = ("system", "model")
RUN = ("run", "seed", "sample")  # each that a table has tells runs apart
PROMPT_NAME = "prompt_name"  # a column `prompt` is more often the whole request of each row
