# @package _global_
# Table 4 of the OEM-HWNet paper.
defaults:
  - override /data: interlayer

table:
  name: baselines_oem
  title: OEM-HWNet and other detectors
  columns: [class_ap50, map50, map50_95, yolo_map50, size_mb, fps]
  reference: yolov5s
  notes:
    - Every row sees the same crops. SSD's last two levels are padded, so it needs no resize to 300 × 300.
    - YOLOv7 is trained with YOLOv5's assignment.
  rows:
    faster_rcnn: {label: Faster R-CNN (ResNet-50 FPN), overrides: [model=faster_rcnn]}
    retinanet: {label: RetinaNet (ResNet-50 FPN), overrides: [model=retinanet]}
    ssd_resnet: {label: SSD (ResNet-50), overrides: [model=ssd_resnet]}
    rtdetr: {label: RT-DETR (ResNet-50), overrides: [model=rtdetr]}
    yolov3: {label: YOLOv3, overrides: [model=yolov3]}
    yolov5s: {label: YOLOv5s, overrides: [model=yolov5s]}
    yolov7: {label: YOLOv7, overrides: [model=yolov7]}
    yolov8s: {label: YOLOv8s, overrides: [model=yolov8s]}
    yolo11s: {label: YOLO11s, overrides: [model=yolo11s]}
    oem_hwnet: {label: OEM-HWNet, overrides: [model=oem_hwnet]}
