# The default model. Paths are relative to the folder given by --data.
name: camfrn-rt
task: realtime
licence: >-
  Non-commercial use only, with credit to the training data, whose terms also apply.
  The encoder starts from timm's MobileNetV4 (Apache-2.0), trained on ImageNet-1k.
  It also learnt from the features of DINOv2 (Apache-2.0).

network:
  encoder: mobilenetv4_conv_small.e2400_r224_in1k
  frozen: [conv_stem, bn1]
  fixed_norms: true
  equalise: true
  work_height: 416
  max_work_width: 1216
  restorer_widths: [48, 32]
  unveil: true
  curve: true

losses:
  restoration: 3.5
  harm: 1
  lights: 0.4
  encoder_share: 0.05

data:
  teacher: vit_small_patch14_reg4_dinov2.lvd142m
  paste: 0.5
  ungraded: 0.45
  backlit: 0.15
  final_crop: [416, 544]
  train:
    - &camvid
      layout: camvid
      path: camvid
      weight: 0.52
      heights: [310, 600]
      teacher_rows: 28
      credit: CamVid, Brostow et al.; SegNet's copy
      licence: CC BY-NC 4.0
    # Seven seconds of video, rich in cyclists. To compare recipes on it, take it out of training.
    - <<: *camvid
      split: val
      weight: 0.06
    - layout: kitti
      path: kitti
      weight: 0.13
      heights: [300, 520]
      credit: KITTI 2015 semantics, Geiger, Alhaija et al.
      licence: CC BY-NC-SA 3.0 (not checked at the source)
    - layout: idd_lite
      path: idd_lite
      weight: 0.18
      heights: [256, 400]
      regrade: 1.4
      credit: IDD Lite, Varma et al.
      licence: non-commercial (not checked at the source)
    # Dark streets, and bright bare walls that look like glare or mist and are not.
    - layout: pairs
      path: night_pairs
      weight: 0.14
      recorded: 0.3
      heights: [280, 700]
      regrade: 3
      mix: {clean: 0.3, night: 0.67, sun: 0.03}
      credit: night pairs from lanpokn/my_flare7Kpp
      licence: S-Lab 1.0, non-commercial
  validation:
    <<: *camvid
    split: val
  mix: {clean: 0.21, sun: 0.52, night: 0.1, haze: 0.17}

schedule:
  steps: 9000
  decay_share: 0.5
  batch: 12
  optimiser: muon
  learning_rate: 4.0e-3
  weight_decay: 0.03
  ema: 0.997
  final_share: 0.04
  validate_every: 2000
