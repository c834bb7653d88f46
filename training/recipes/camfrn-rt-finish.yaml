# The last steps of the shipped model, after `camfrn train camfrn-rt`. They make it more cautious.
extends: camfrn-rt
name: camfrn-rt-finish
start_from:
  path: runs/camfrn-rt

network:
  bounded: true
  gate: [0.3, 0.9]

losses:
  harm: 2.5
  lights: 0.8

data:
  teacher: null
  train:
    - layout: camvid
      path: camvid
      split: train+val
      weight: 0.52
      heights: [400, 560]
      credit: CamVid, Brostow et al.; SegNet's copy
      licence: CC BY-NC 4.0
    - layout: kitti
      path: kitti
      weight: 0.16
      heights: [400, 520]
      credit: KITTI 2015 semantics, Geiger, Alhaija et al.
      licence: CC BY-NC-SA 3.0 (not checked at the source)
    - layout: pairs
      path: night_pairs
      weight: 0.32
      recorded: 0.3
      heights: [400, 900]
      regrade: 3
      mix: {clean: 0.25, night: 0.75}
      credit: night pairs from lanpokn/my_flare7Kpp
      licence: S-Lab 1.0, non-commercial

schedule:
  steps: 400
  batch: 8
  learning_rate: 5.0e-4
  warmup: 20
  decay_share: 0.8
  final_share: 1
  ema: 0.99
