# OTGAN with its paper's settings, on RESIDE's outdoor sets.
# `network` and `losses` default to the paper's, as docs/papers.md reads it.
name: otgan
task: otgan
licence: Research use only, with credit to the training data, whose terms also apply.

data:
  train:
    - &ots
      layout: reside
      path: reside/OTS
      heights: [416, 416]
      recorded: 1
      credit: RESIDE, Li et al.
      licence: research use (not checked at the source)
  validation:
    <<: *ots
    path: reside/SOTS/outdoor
  mix: {haze: 1}
  augment: false
  crop: [128, 128]
  final_crop: [416, 552]

# Plain Adam at a constant rate, for 20 epochs of OTS's 72,135 hazy images.
schedule:
  steps: 96180
  batch: 15
  learning_rate: 1.0e-3
  weight_decay: 0
  warmup: 0
  decay_share: 0
  final_share: 0
  max_gradient_norm: 0
  ema: 0
  precision: "no"
  checkpoint_every: 500
