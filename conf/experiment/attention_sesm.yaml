# @package _global_
# Table 3 of the SESM-YOLO paper, with plain YOLOv8n added.
defaults:
  - override /data: crack_cavity

table:
  name: attention_sesm
  title: Attention modules in YOLOv8n
  columns: [precision, recall, map50, map50_95, yolo_map50, parameters, gflops]
  reference: yolov8n
  notes:
    - Every module stands before the finest head.
  rows:
    yolov8n: {label: YOLOv8n, overrides: [model=yolov8n]}
    iema: {label: iEMA, overrides: [model=yolov8n, model.attention=iema]}
    cbam: {label: CBAM, overrides: [model=yolov8n, model.attention=cbam]}
    psa: {label: PSA, overrides: [model=yolov8n, model.attention=psa]}
    irmb: {label: iRMB, overrides: [model=yolov8n, model.attention=irmb]}
    scsa: {label: SCSA, overrides: [model=yolov8n, model.scsa=true]}
