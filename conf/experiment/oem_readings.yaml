# @package _global_
# The readings that the OEM-HWNet paper's equations 11 and 12 allow. The paper has no such table.
defaults:
  - override /data: interlayer

table:
  name: oem_readings
  title: Readings of the OEM in YOLOv5s
  columns: [class_ap50, map50, map50_95, yolo_map50, precision, recall, f1]
  reference: yolov5s
  notes:
    - The default normalises by min–max, takes the softmax over the map and rescales the weights to average 1.
    - A gain that the control shares does not come from the image's own edges.
  rows:
    yolov5s: {label: No OEM, overrides: [model=yolov5s]}
    oem: {label: Default reading, overrides: [model=yolov5s, model.oem=true]}
    literal: {label: Equation 12 as printed, overrides: [model=yolov5s, model.oem=true, model.oem_literal=true]}
    rows: {label: Softmax along rows, overrides: [model=yolov5s, model.oem=true, model.oem_softmax=rows]}
    rows_literal: {label: Softmax along rows without rescaling, overrides: [model=yolov5s, model.oem=true, model.oem_softmax=rows, model.oem_literal=true]}
    fraction: {label: Mask divided by 255, overrides: [model=yolov5s, model.oem=true, model.oem_normalisation=fraction]}
    standard: {label: Zero mean and unit variance, overrides: [model=yolov5s, model.oem=true, model.oem_normalisation=standard]}
    additive: {label: No softmax (1 + mask), overrides: [model=yolov5s, model.oem=true, model.oem_softmax=none]}
    laterals: {label: Skip connections only, overrides: [model=yolov5s, model.oem=true, model.oem_top_level=false]}
    wrong_image: {label: Control with another image's mask, overrides: [model=yolov5s, model.oem=true, model.oem_wrong_image=true]}
