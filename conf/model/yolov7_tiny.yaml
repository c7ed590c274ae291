family: yolo
name: yolov7_tiny
channels: 1
paper: sesm_yolo
rate_factor: 1
