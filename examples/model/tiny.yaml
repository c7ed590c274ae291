family: plugin
name: tiny
channels: 1
level_strides: [8]
options:
  width: 32
