defaults:
  - _self_
  - model: gpr_net
  - data: interlayer
  - budget: standard
  - recipe: strip

seed: 0
init: null  # a model file to fine-tune from
out: null  # null: a folder under runs/ that follows from the settings
figures: true  # false: tables only, which saves some seconds
table: null  # set by an experiment
search: null  # set by +experiment=search

trainer:
  accelerator: auto  # auto, cpu or cuda
  devices: 1
  precision: auto  # auto, float32, bfloat16 or float16
  workers: null  # loader processes per device; null: none on a CPU, up to 8 on a GPU
  device_data: null  # keep the scans on the device and crop there; null: on a GPU, if they fit
  compile: false  # torch.compile, with CUDA graphs on a GPU

wandb:
  mode: offline  # offline, online or disabled
  project: gpr-lightning
  entity: null
