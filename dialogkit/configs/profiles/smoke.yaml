# Every step, briefly, on the synthetic example. It shows that the steps run; its scores mean nothing.
tracking_data: example
retrieval_data: example
sumbt: {steps: 30}
members: 2
samples: 2
default_tracker: {steps: 40}
best_tracker: [{steps: 40}, {arch: sumbt, steps: 30}]
multi_attentive: {encoder: sentence-transformers/all-MiniLM-L6-v2, steps: 10}
default_retriever: {steps: 10}
