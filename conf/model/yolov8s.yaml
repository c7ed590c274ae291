family: yolo
name: yolov8s
channels: 1
paper: oem_hwnet
rate_factor: 1
