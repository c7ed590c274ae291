defaults:
  - _self_
  - override /budget@_global_.budget: paper

name: paper
batch_size: 16
learning_rate: 0.01
weight_decay: 0.0005
image_size: 640
epochs: null  # null: 200 for YOLOv5s and OEM-HWNet, 300 for YOLOv8n and SESM-YOLO
