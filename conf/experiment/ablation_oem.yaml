# @package _global_
# Table 3 of the OEM-HWNet paper.
defaults:
  - override /data: interlayer

table:
  name: ablation_oem
  title: Ablation of OEM-HWNet
  columns: [class_ap50, map50, yolo_map50, parameters, precision, recall, f1]
  rows:
    yolov5s: {label: YOLOv5s, overrides: [model=yolov5s]}
    head4: {label: + fourth head, overrides: [model=yolov5s, model.fourth_head=true]}
    oem: {label: + OEM, overrides: [model=yolov5s, model.oem=true]}
    c3wc: {label: + C3WC, overrides: [model=yolov5s, model.c3wc=true]}
    head4+oem: {label: + fourth head + OEM, overrides: [model=yolov5s, model.fourth_head=true, model.oem=true]}
    head4+c3wc: {label: + fourth head + C3WC, overrides: [model=yolov5s, model.fourth_head=true, model.c3wc=true]}
    oem+c3wc: {label: + OEM + C3WC, overrides: [model=yolov5s, model.oem=true, model.c3wc=true]}
    oem_hwnet: {label: OEM-HWNet (all three), overrides: [model=oem_hwnet]}
