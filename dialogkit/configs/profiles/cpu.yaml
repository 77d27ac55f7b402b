# The real data, with a small encoder for SUMBT, and as many epochs and members as fit in six hours on two cores.
sumbt: {epochs: 3}
members: 3
samples: 4
best_tracker:
  - {}
  - {arch: sumbt, epochs: 3}
