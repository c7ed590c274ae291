family: yolo
name: yolov7
channels: 1
paper: oem_hwnet
rate_factor: 0.3
