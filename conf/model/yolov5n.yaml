family: yolo
name: yolov5n  # the anchor-free form, whose size the paper gives
channels: 1
paper: sesm_yolo
rate_factor: 1
