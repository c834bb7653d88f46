format_version: 1
name: camfrn-rt
sha256: 08b6bfb9d866eea94c394322cab761f73b4f8d04fd1121a04619694d189772d3
classes: [sky, building, pole, road, pavement, tree, sign, fence, car, pedestrian,
  bicyclist]
palette:
- [70, 130, 180]
- [70, 70, 70]
- [153, 153, 153]
- [128, 64, 128]
- [244, 35, 232]
- [107, 142, 35]
- [220, 220, 0]
- [190, 153, 153]
- [0, 0, 142]
- [220, 20, 60]
- [255, 0, 0]
max_side: 8192
max_pixels: 16777216
licence: Non-commercial use only, with credit to the training data, whose terms also
  apply. The encoder starts from timm's MobileNetV4 (Apache-2.0), trained on ImageNet-1k.
training_data:
- {credit: 'CamVid, Brostow et al.; SegNet''s copy', licence: CC BY-NC 4.0}
- {credit: 'KITTI 2015 semantics, Geiger, Alhaija et al.', licence: CC BY-NC-SA 3.0
    (not checked at the source)}
- {credit: 'IDD Lite, Varma et al.', licence: non-commercial (not checked at the source)}
- {credit: night pairs from lanpokn/my_flare7Kpp, licence: 'S-Lab 1.0, non-commercial'}
scores:
  validation at step 12000: {clean_psnr: 50.0, clean_miou: 71.19, sun_psnr: 26.05,
    sun_miou: 65.64, night_psnr: 31.42, night_miou: 70.12, haze_psnr: 24.23, haze_miou: 70.35}
recipe:
  name: camfrn-rt
  task: realtime
  licence: Non-commercial use only, with credit to the training data, whose terms
    also apply. The encoder starts from timm's MobileNetV4 (Apache-2.0), trained on
    ImageNet-1k.
  credits: {}
  seed: 0
  network: {encoder: mobilenetv4_conv_small.e2400_r224_in1k}
  losses: {}
  data:
    classes: null
    gather: null
    train:
    - layout: camvid
      path: camvid
      split: train
      credit: CamVid, Brostow et al.; SegNet's copy
      licence: CC BY-NC 4.0
      weight: 0.56
      heights: [300, 520]
      regrade: 1.0
      mix: null
      recorded: 0.2
    - layout: kitti
      path: kitti
      split: train
      credit: KITTI 2015 semantics, Geiger, Alhaija et al.
      licence: CC BY-NC-SA 3.0 (not checked at the source)
      weight: 0.13
      heights: [280, 440]
      regrade: 1.0
      mix: null
      recorded: 0.2
    - layout: idd_lite
      path: idd_lite
      split: train
      credit: IDD Lite, Varma et al.
      licence: non-commercial (not checked at the source)
      weight: 0.19
      heights: [256, 360]
      regrade: 1.4
      mix: null
      recorded: 0.2
    - layout: pairs
      path: night_pairs
      split: train
      credit: night pairs from lanpokn/my_flare7Kpp
      licence: S-Lab 1.0, non-commercial
      weight: 0.12
      heights: [280, 700]
      regrade: 3.0
      mix: {clean: 0.35, night: 0.6, sun: 0.05}
      recorded: 0.2
    validation:
      layout: camvid
      path: camvid
      split: val
      credit: CamVid, Brostow et al.; SegNet's copy
      licence: CC BY-NC 4.0
      weight: 0.56
      heights: [300, 520]
      regrade: 1.0
      mix: null
      recorded: 0.2
    validation_frames: 34
    fold: null
    mix: {clean: 0.28, sun: 0.52, night: 0.07, haze: 0.13}
    flare_images: null
    augment: true
    zoom: 1.0
    crop: [256, 320]
    final_crop: [352, 480]
  schedule: {steps: 12000, batch: 8, learning_rate: 0.002, weight_decay: 0.02, warmup: 150,
    decay_share: 0.6, max_gradient_norm: 5.0, final_share: 0.12, ema: 0.995, checkpoint_every: 100,
    validate_every: 1000, precision: auto, workers: null}
  stages: {}
  start_from: null
