# The `camfrn` recipe on one fold of KITTI's 2015 semantics, at the paper's 400 rows.
extends: camfrn
name: camfrn-kitti

network:
  restore_height: 400
  segment_height: 400
  max_work_width: 1200

data:
  train:
    - &kitti
      layout: kitti
      path: kitti
      split: train+test
      heights: [400, 400]
      credit: KITTI 2015 semantics, Geiger, Alhaija et al.
      licence: CC BY-NC-SA 3.0 (not checked at the source)
  validation: *kitti
  crop: [400, 1200]
  final_crop: [400, 1200]

# The paper's epochs, of its 200 training frames in a fold.
schedule:
  steps: 40000
stages:
  classifier:
    schedule: {steps: 20000}
  segmenter:
    schedule: {steps: 10000}
