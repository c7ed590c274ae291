family: yolo
name: yolov9s
channels: 1
paper: sesm_yolo
rate_factor: 1
