family: yolo
name: yolov6n
channels: 1
paper: sesm_yolo
rate_factor: 1
