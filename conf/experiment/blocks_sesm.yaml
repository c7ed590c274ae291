# @package _global_
# Table 4 of the SESM-YOLO paper, with plain YOLOv8n added.
defaults:
  - override /data: crack_cavity

table:
  name: blocks_sesm
  title: Units in the C2f blocks of YOLOv8n
  columns: [precision, recall, map50, map50_95, yolo_map50, parameters, gflops]
  reference: yolov8n
  notes:
    - WTConv and MLLABlock replace the units of backbone and neck, the others those of the backbone.
  rows:
    yolov8n: {label: YOLOv8n, overrides: [model=yolov8n]}
    saconv: {label: SAConv, overrides: [model=yolov8n, model.unit=saconv]}
    dynamic_conv: {label: DynamicConv, overrides: [model=yolov8n, model.unit=dynamic_conv]}
    wtconv: {label: WTConv, overrides: [model=yolov8n, model.unit=wtconv, model.unit_in_neck=true]}
    mlla: {label: MLLABlock, overrides: [model=yolov8n, model.unit=mlla, model.unit_in_neck=true]}
    slim_block: {label: Slim_Efficient_Block, overrides: [model=yolov8n, model.slim_block=true]}
