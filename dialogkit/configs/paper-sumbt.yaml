# SUMBT as the CE-BST paper trains it. Add --loss, and --ontology for the paper's closed list of values.
# The paper gives no batch size.
arch: sumbt
encoder: google-bert/bert-base-uncased
epochs: 100
learning_rate: 5.0e-5
encoder_learning_rate: 5.0e-5
train_embeddings: true
warmup: 0.1
width: 300
dropout: 0.3
encoder_dropout: 0.1
smoothing: 0.05
prior_weight: 0.003
distance_scale: 1
