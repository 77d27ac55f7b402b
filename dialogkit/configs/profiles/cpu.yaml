# The real data, with a small encoder for SUMBT, and few enough epochs and members for two cores.
sumbt: {epochs: 3}
members: 3
samples: 4
best_tracker: [{}, {arch: sumbt, loss: label-smoothing, epochs: 3}]
