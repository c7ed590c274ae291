# @package _global_
# Table 6 of the SESM-YOLO paper.
defaults:
  - override /data: crack_cavity

table:
  name: ablation_sesm
  title: Ablation of SESM-YOLO
  columns: [precision, recall, map50, map50_95, yolo_map50, parameters, gflops]
  rows:
    yolov8n: {label: YOLOv8n, overrides: [model=yolov8n]}
    A: {label: A (Slim_Efficient_Block), overrides: [model=yolov8n, model.slim_block=true]}
    B: {label: B (Efficient_MS_FPN), overrides: [model=yolov8n, model.ms_fpn=true]}
    C: {label: C (SCSA), overrides: [model=yolov8n, model.scsa=true]}
    D: {label: D (MPDIoU), overrides: [model=yolov8n, model.mpdiou=true]}
    A+B: {label: A + B, overrides: [model=yolov8n, model.slim_block=true, model.ms_fpn=true]}
    A+C: {label: A + C, overrides: [model=yolov8n, model.slim_block=true, model.scsa=true]}
    B+C: {label: B + C, overrides: [model=yolov8n, model.ms_fpn=true, model.scsa=true]}
    A+B+C: {label: A + B + C, overrides: [model=yolov8n, model.slim_block=true, model.ms_fpn=true, model.scsa=true]}
    sesm_yolo: {label: SESM-YOLO (A + B + C + D), overrides: [model=sesm_yolo]}
