family: yolo
name: yolov3
channels: 1
paper: oem_hwnet
rate_factor: 0.1
