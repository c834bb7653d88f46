# CAM-FRN with DeepLabV3+, with its paper's settings, on one fold of CamVid.
# `network` and `losses` default to the paper's; docs/papers.md lists their switches.
name: camfrn
task: camfrn
licence: Non-commercial use only, with credit to the training data, whose terms also apply.

data:
  train:
    - &camvid
      layout: camvid
      path: camvid
      split: train+val+test
      heights: [360, 360]
      credit: CamVid, Brostow et al.; SegNet's copy
      licence: CC BY-NC 4.0
  validation: *camvid
  fold: 1
  # Set flare_images to a folder of Wu et al.'s flares to train on the paper's own.
  mix: {paper: 1}
  augment: false
  crop: [360, 480]
  final_crop: [360, 480]

# Plain Adam at a constant rate. Steps are the paper's epochs of a fold's 315 training frames.
schedule:
  steps: 63000
  weight_decay: 0
  warmup: 0
  decay_share: 0
  final_share: 0
  max_gradient_norm: 0
  ema: 0
  precision: "no"
  checkpoint_every: 500

stages:
  classifier: # 200 epochs of each frame with and without flare
    data: {mix: {clean: 1, paper: 1}}
    schedule: {steps: 31500, batch: 4, learning_rate: 3.0e-5}
  segmenter: # 200 epochs
    data: {mix: {clean: 1}}
    schedule: {steps: 15750, batch: 4, learning_rate: 1.0e-4}
  generator: # 400 epochs
    data: {crop: [300, 300]}
    schedule: {batch: 2, learning_rate: 1.0e-4}
