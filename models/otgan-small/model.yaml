format_version: 1
name: otgan-small
sha256: 0eaafd92f31182c222c7134fa9ce1d000272bc7f2bafe081253a3738b773aeac
classes: []
palette: []
max_side: 8192
max_pixels: 16777216
licence: Non-commercial use only, with credit to the training data, whose terms also
  apply.
training_data:
- {credit: 'CamVid, Brostow et al.; SegNet''s copy', licence: CC BY-NC 4.0}
- {credit: 'KITTI 2015 semantics, Geiger, Alhaija et al.', licence: CC BY-NC-SA 3.0
    (not checked at the source)}
- {credit: 'IDD Lite, Varma et al.', licence: non-commercial (not checked at the source)}
scores:
  validation at step 12000: {clean_psnr: 37.15, haze_psnr: 26.16}
recipe:
  name: otgan-small
  task: otgan
  licence: Non-commercial use only, with credit to the training data, whose terms
    also apply.
  credits: {}
  seed: 0
  network:
    grid_widths: [16, 32, 32, 48]
    unet_widths: [8, 16]
    columns: 2
    layers: 2
    work_height: 120
  losses:
    smooth_l1: 40
    mse: 1.6
    perceptual: resnet18.a1_in1k
    content_layers: [act1]
    discriminator_width: 8
  data:
    classes: null
    gather: null
    train:
    - layout: camvid
      path: camvid
      split: train
      credit: CamVid, Brostow et al.; SegNet's copy
      licence: CC BY-NC 4.0
      weight: 0.45
      heights: [300, 440]
      regrade: 1.0
      mix: null
      recorded: 0.2
    - layout: kitti
      path: kitti
      split: train
      credit: KITTI 2015 semantics, Geiger, Alhaija et al.
      licence: CC BY-NC-SA 3.0 (not checked at the source)
      weight: 0.15
      heights: [300, 440]
      regrade: 1.0
      mix: null
      recorded: 0.2
    - layout: idd_lite
      path: idd_lite
      split: train
      credit: IDD Lite, Varma et al.
      licence: non-commercial (not checked at the source)
      weight: 0.4
      heights: [300, 440]
      regrade: 1.0
      mix: null
      recorded: 0.2
    validation:
      layout: camvid
      path: camvid
      split: val
      credit: CamVid, Brostow et al.; SegNet's copy
      licence: CC BY-NC 4.0
      weight: 0.45
      heights: [300, 440]
      regrade: 1.0
      mix: null
      recorded: 0.2
    validation_frames: 34
    fold: null
    mix: {clean: 0.1, haze: 0.9}
    flare_images: null
    augment: true
    zoom: 0.35
    crop: [120, 160]
    final_crop: [360, 480]
  schedule: {steps: 12000, batch: 4, learning_rate: 0.001, weight_decay: 0.0, warmup: 150,
    decay_share: 0.6, max_gradient_norm: 5.0, final_share: 0.0, ema: 0.995, checkpoint_every: 100,
    validate_every: 1000, precision: auto, workers: null}
  stages: {}
  start_from: null
