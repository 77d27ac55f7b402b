# The papers' own settings and closed ontology. It needs GPUs.
sumbt: {config: paper-sumbt}
closed_ontology: true
members: 10
sample: 7500
samples: 35
multi_attentive: {config: paper-multi-attentive}
