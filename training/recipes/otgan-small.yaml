# The code of `otgan` at reduced width, for about an hour on one CPU core.
# It learns from whole frames at low resolution, under the project's own haze.
name: otgan-small
task: otgan
licence: Non-commercial use only, with credit to the training data, whose terms also apply.

network:
  grid_widths: [16, 32, 32, 48]
  unet_widths: [8, 16]
  columns: 2
  layers: 2
  work_height: 120

# A short run needs the pixels to lead.
losses:
  smooth_l1: 40
  mse: 1.6
  perceptual: resnet18.a1_in1k
  content_layers: [act1]
  discriminator_width: 8

data:
  train:
    - &camvid
      layout: camvid
      path: camvid
      weight: 0.45
      heights: [300, 440]
      credit: CamVid, Brostow et al.; SegNet's copy
      licence: CC BY-NC 4.0
    - layout: kitti
      path: kitti
      weight: 0.15
      heights: [300, 440]
      credit: KITTI 2015 semantics, Geiger, Alhaija et al.
      licence: CC BY-NC-SA 3.0 (not checked at the source)
    - layout: idd_lite
      path: idd_lite
      weight: 0.4
      heights: [300, 440]
      credit: IDD Lite, Varma et al.
      licence: non-commercial (not checked at the source)
  validation:
    <<: *camvid
    split: val
  mix: {clean: 0.1, haze: 0.9}
  zoom: 0.35
  crop: [120, 160]
  final_crop: [360, 480]

schedule:
  steps: 12000
  batch: 4
  learning_rate: 1.0e-3
  weight_decay: 0
  final_share: 0
