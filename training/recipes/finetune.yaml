# Adapts the default model to one camera. --data is a bag, a video or a folder, free of flare.
# A folder may hold images/ and labels/. Without labels, the model keeps the segmentation it has.
name: camfrn-rt-finetuned
task: realtime
start_from:
  path: camfrn-rt

losses:
  restoration: 3.5
  harm: 1
  lights: 0.4
  distillation: 3

data:
  gather: {frames: 600}
  train:
    - &own
      layout: folder
      path: train
      heights: [380, 520]
      regrade: 0.6
      credit: the user's own frames
      licence: the user's own terms
  validation:
    <<: *own
    path: validation
  final_crop: [416, 544]
  mix: {clean: 0.3, sun: 0.5, night: 0.07, haze: 0.13}

# The batch norms stay fixed throughout, as a few frames would mislead them.
schedule:
  steps: 500
  batch: 4
  learning_rate: 4.0e-4
  warmup: 50
  final_share: 1
  validate_every: 250
