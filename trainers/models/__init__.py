"""Model classes. Each file is copied into saved models, so none imports stylegauge."""
