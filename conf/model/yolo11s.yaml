family: yolo
name: yolo11s
channels: 1
paper: oem_hwnet
rate_factor: 1
