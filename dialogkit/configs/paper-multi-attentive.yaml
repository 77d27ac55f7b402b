# The multi-attentive transformer as its paper trains it: plain Adam at a constant rate.
arch: multi-attentive
encoder: google-bert/bert-base-uncased
steps: 3000
batch_size: 256
learning_rate: 1.0e-3
warmup: 0
decay: false
weight_decay: 0
