family: yolo
name: yolov10n
channels: 1
paper: sesm_yolo
rate_factor: 1
