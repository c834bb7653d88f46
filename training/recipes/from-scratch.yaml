# The default model's network, from random weights and the user's labelled frames alone, so that
# no one else's terms apply to the result. --data is a folder that holds images/ and labels/.
extends: finetune
name: camfrn-rt-own
licence: The terms of the user's own data.
start_from: null

# `true` starts the encoder from ImageNet: far more accurate, but bound by ImageNet's terms.
network:
  pretrained: false
  equalise: true
  work_height: 416
  max_work_width: 1216
  restorer_widths: [48, 32]
  unveil: true
  curve: true
  bounded: true

losses:
  distillation: 0
  encoder_share: 1

data:
  gather: {frames: 20000}

schedule:
  steps: 60000
  batch: 8
  optimiser: muon
  learning_rate: 4.0e-3
  warmup: 150
  final_share: 0.12
  validate_every: 1000
