# The default model under the CAM-FRN paper's protocol: one fold of CamVid, and no other data.
# It learns from frames of the standard test split, so score it on the other fold alone.
extends: camfrn-rt
name: camfrn-rt-fold

data:
  fold: 1
  train:
    - &camvid
      layout: camvid
      path: camvid
      split: train+val+test
      heights: [310, 600]
      teacher_rows: 28
      credit: CamVid, Brostow et al.; SegNet's copy
      licence: CC BY-NC 4.0
  validation: *camvid
