defaults:
  - interlayer
  - _self_

scene: crack_cavity
