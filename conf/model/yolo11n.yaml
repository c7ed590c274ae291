family: yolo
name: yolo11n
channels: 1
paper: sesm_yolo
rate_factor: 1
