# The code of `camfrn` at reduced width, with light encoders, for about an hour on one CPU core.
# It learns from the project's own flares, so it keeps light sources.
name: camfrn-small
task: camfrn
licence: >-
  Non-commercial use only, with credit to the training data, whose terms also apply.
  The encoders start from timm's MobileNetV4 (Apache-2.0), trained on ImageNet-1k.

network:
  classifier: mobilenetv4_conv_small.e2400_r224_in1k
  segmenter: mobilenetv4_conv_small.e2400_r224_in1k
  segmenter_width: 64
  dilate: false
  width: 32
  latent: 32
  blocks: 3
  restore_height: 180

# A short run needs stronger pixel and edge terms, and a quiet latent.
losses:
  reconstruction: 40
  divergence: 1.0e-4
  content: 3
  edge: 10
  perceptual: resnet18.a1_in1k
  content_layers: [act1]
  style_layers: [act1]
  discriminator_width: 8
  dice: 0.7
  class_weights:
    {sky: 0.7, building: 0.8, pole: 2, road: 0.6, sign: 2.2, fence: 1.8, pedestrian: 2.2, bicyclist: 2.2}

data:
  train:
    - &camvid
      layout: camvid
      path: camvid
      regrade: 1.6
      credit: CamVid, Brostow et al.; SegNet's copy
      licence: CC BY-NC 4.0
  validation:
    <<: *camvid
    split: val
  validation_frames: 17
  mix: {sun: 1}
  crop: [180, 240]
  final_crop: [360, 480]

schedule:
  steps: 1
  final_share: 0

stages:
  classifier:
    data: {zoom: 0.45, mix: {clean: 1, sun: 1}}
    schedule: {steps: 1000, learning_rate: 1.0e-3}
  segmenter:
    data: {crop: [256, 320], mix: {clean: 1}}
    schedule: {steps: 3500, learning_rate: 1.5e-3}
  generator:
    data: {zoom: 0.45}
    schedule: {steps: 4400, batch: 4, learning_rate: 1.5e-3}
  adaptation:
    data: {crop: [256, 320], mix: {clean: 1, sun: 3}}
    schedule: {steps: 1000, learning_rate: 6.0e-4, warmup: 30}
