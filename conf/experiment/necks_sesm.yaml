# @package _global_
# Table 5 of the SESM-YOLO paper, with plain YOLOv8n added.
defaults:
  - override /data: crack_cavity

table:
  name: necks_sesm
  title: Necks for YOLOv8n
  columns: [precision, recall, map50, map50_95, yolo_map50, parameters, gflops]
  reference: yolov8n
  notes:
    - HS-FPN has its standard 64 channels, far fewer than the paper's size implies.
  rows:
    yolov8n: {label: YOLOv8n, overrides: [model=yolov8n]}
    bifpn: {label: BiFPN, overrides: [model=yolov8n, model.neck=bifpn]}
    ccfm: {label: CCFM, overrides: [model=yolov8n, model.neck=ccfm]}
    asf: {label: ASF-YOLO, overrides: [model=yolov8n, model.neck=asf]}
    gold: {label: Gold-YOLO, overrides: [model=yolov8n, model.neck=gold]}
    hs_fpn: {label: HS-FPN, overrides: [model=yolov8n, model.neck=hs_fpn]}
    ms_fpn: {label: Efficient_MS_FPN, overrides: [model=yolov8n, model.ms_fpn=true]}
