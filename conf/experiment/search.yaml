# @package _global_
# Optuna looks for the settings with the best validation score. No trial is given the test images.
search:
  trials: 20
  parallel: 1  # trials proposed together, for a launcher to run side by side
  random_trials: 6  # before Optuna's model of the scores takes over
  metric: map50_95  # map50, map50_95 or f1
  seed: 0  # of the proposals
  space:
    - recipe.learning_rate=tag(log, interval(0.0005, 0.01))
    - recipe.weight_decay=tag(log, interval(0.005, 0.2))
    - recipe.stretch_across=interval(0, 0.6)
    - recipe.contrast=interval(0, 0.8)
