"""The one place that loads a pretrained model, picks its device, batches and caches."""
