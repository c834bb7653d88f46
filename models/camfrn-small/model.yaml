format_version: 1
name: camfrn-small
sha256: d52e91c5c228e54f1a7efa6837ccaadd052316902a8b2b4858d4a6e07dc7afdd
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
  apply. The encoders start from timm's MobileNetV4 (Apache-2.0), trained on ImageNet-1k.
training_data:
- {credit: 'CamVid, Brostow et al.; SegNet''s copy', licence: CC BY-NC 4.0}
scores:
  validation at step 1000: {clean_psnr: 50.0, clean_miou: 67.79, sun_psnr: 24.04,
    sun_miou: 62.91}
recipe:
  name: camfrn-small
  task: camfrn
  licence: Non-commercial use only, with credit to the training data, whose terms
    also apply. The encoders start from timm's MobileNetV4 (Apache-2.0), trained on
    ImageNet-1k.
  credits: {}
  seed: 0
  network: {classifier: mobilenetv4_conv_small.e2400_r224_in1k, segmenter: mobilenetv4_conv_small.e2400_r224_in1k,
    segmenter_width: 64, dilate: false, width: 32, latent: 32, blocks: 3, restore_height: 180}
  losses:
    reconstruction: 40
    divergence: 0.0001
    content: 3
    edge: 10
    perceptual: resnet18.a1_in1k
    content_layers: [act1]
    style_layers: [act1]
    discriminator_width: 8
    dice: 0.7
    class_weights: {sky: 0.7, building: 0.8, pole: 2, road: 0.6, sign: 2.2, fence: 1.8,
      pedestrian: 2.2, bicyclist: 2.2}
  data:
    classes: null
    gather: null
    train:
    - layout: camvid
      path: camvid
      split: train
      credit: CamVid, Brostow et al.; SegNet's copy
      licence: CC BY-NC 4.0
      weight: 1.0
      heights: [300, 520]
      regrade: 1.6
      mix: null
      recorded: 0.2
    validation:
      layout: camvid
      path: camvid
      split: val
      credit: CamVid, Brostow et al.; SegNet's copy
      licence: CC BY-NC 4.0
      weight: 1.0
      heights: [300, 520]
      regrade: 1.6
      mix: null
      recorded: 0.2
    validation_frames: 17
    fold: null
    mix: {sun: 1.0}
    flare_images: null
    augment: true
    zoom: 1.0
    crop: [180, 240]
    final_crop: [360, 480]
  schedule: {steps: 1, batch: 8, learning_rate: 0.002, weight_decay: 0.02, warmup: 150,
    decay_share: 0.6, max_gradient_norm: 5.0, final_share: 0.0, ema: 0.995, checkpoint_every: 100,
    validate_every: 1000, precision: auto, workers: null}
  stages:
    classifier:
      data:
        zoom: 0.45
        mix: {clean: 1, sun: 1}
      schedule: {steps: 1000, learning_rate: 0.001}
    segmenter:
      data:
        crop: [256, 320]
        mix: {clean: 1}
      schedule: {steps: 3500, learning_rate: 0.0015}
    generator:
      data: {zoom: 0.45}
      schedule: {steps: 4400, batch: 4, learning_rate: 0.0015}
    adaptation:
      data:
        crop: [256, 320]
        mix: {clean: 1, sun: 3}
      schedule: {steps: 1000, learning_rate: 0.0006, warmup: 30}
  start_from: null
