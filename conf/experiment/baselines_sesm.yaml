# @package _global_
# Table 7 of the SESM-YOLO paper.
defaults:
  - override /data: crack_cavity

table:
  name: baselines_sesm
  title: SESM-YOLO and other detectors
  columns: [precision, recall, map50, map50_95, yolo_map50, parameters, gflops]
  reference: yolov8n
  notes:
    - Every row sees the same crops. SSD's last two levels are padded, so it needs no resize to 300 × 300.
    - YOLOv7-tiny is trained with YOLOv5's assignment, and YOLOv9s without its auxiliary branch.
    - YOLOv10n's parameters cover both its heads, and its GFLOPs the one that predicts.
  rows:
    faster_rcnn_c4: {label: Faster R-CNN (ResNet-50), overrides: [model=faster_rcnn_c4]}
    ssd_vgg: {label: SSD (VGG-16), overrides: [model=ssd_vgg]}
    yolov5n: {label: YOLOv5n (anchor-free), overrides: [model=yolov5n]}
    yolov6n: {label: YOLOv6n, overrides: [model=yolov6n]}
    yolov7_tiny: {label: YOLOv7-tiny, overrides: [model=yolov7_tiny]}
    yolov8n: {label: YOLOv8n, overrides: [model=yolov8n]}
    wtconv: {label: YOLOv8n-WTConv, overrides: [model=yolov8n, model.unit=wtconv, model.unit_in_neck=true, model.wavelet_levels=1]}
    ccfm: {label: YOLOv8n-CCFM, overrides: [model=yolov8n, model.neck=ccfm]}
    yolov9s: {label: YOLOv9s, overrides: [model=yolov9s]}
    yolov10n: {label: YOLOv10n, overrides: [model=yolov10n]}
    yolo11n: {label: YOLO11n, overrides: [model=yolo11n]}
    sesm_yolo: {label: SESM-YOLO, overrides: [model=sesm_yolo]}
